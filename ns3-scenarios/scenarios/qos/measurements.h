#pragma once

#include "bridge/scenario.h"
#include "ran/phy/mcs-selector.h"
#include "ran/ran.h"

namespace slicecosim
{

struct MeasurementSpec
{
    /// Declares `measurements`, and appends the selected groups to the contract. A group that is
    /// already true here stays selected.
    void Declare(Settings& settings, const NetworkSpec& network, Contract& contract);

    bool hasCells = false;
    bool hasUsers = false;
};

/// Writes the per-cell and per-UE arrays of each step.
class RanMeasurements
{
  public:
    RanMeasurements(const MeasurementSpec& spec, const Ran& ran);

    /// Writes the arrays for the interval of `usage` to `output`, and returns their end.
    float* Write(const Usage& usage, float* output);

  private:
    struct User
    {
        uint32_t cell = 0;
        float sinr = 0;
        float cqi = 0;
        double intervalBits = 0;
        double totalBits = 0;
    };

    struct Group
    {
        double bufferBytes = 0;
        double activeCount = 0;
        double cqiSum = 0;
        double userCount = 0;
    };

    /// Interference relative to the signal, summed over a cell's users.
    struct Neighbourhood
    {
        double current = 0;
        double fullLoad = 0;
    };

    void MeasureUsers(const Usage& usage);
    float* WriteCells(const Usage& usage, float* output);
    float* WriteUsers(double seconds, float* output) const;

    const MeasurementSpec& m_spec;
    const Ran& m_ran;
    const NetworkSpec& m_network;
    std::vector<McsSelector> m_selectors; ///< by slice
    std::vector<User> m_users;
    std::vector<QueueState> m_queues;            ///< by user
    std::vector<Group> m_groups;                 ///< by cell and slice
    std::vector<Neighbourhood> m_neighbourhoods; ///< by cell
    std::vector<float> m_loads; ///< by cell: the fraction of its downlink PRBs in use
};

} // namespace slicecosim
