#pragma once

#include "ran/channel/deployment.h"

namespace slicecosim
{

/// Consecutive PRBs, which wrap around the end of the carrier.
struct PrbRange
{
    uint32_t first = 0;
    uint32_t count = 0;
    uint32_t subband = 0; ///< which contains all of them
};

/// Returns `index` modulo `prbCount`, for an `index` below twice `prbCount`.
inline uint32_t WrapPrbIndex(uint32_t index, uint32_t prbCount)
{
    return index < prbCount ? index : index - prbCount;
}

struct ChannelMeasurement
{
    float sinr;      ///< without fast fading
    float noiseRise; ///< interference and noise, over noise
};

/// The SINR in one direction, from the faded signal, noise, and co-channel interference on the PRBs
/// that other cells use in the slot. Every SINR is linear.
class InterferenceModel
{
  public:
    InterferenceModel(const NetworkSpec& network,
                      const Deployment& deployment,
                      Direction direction);
    virtual ~InterferenceModel() = default;

    virtual void BeginSlot(int64_t slot);
    /// Add all transmissions of a slot before any ComputeSinr of that slot. With one sub-band, the
    /// ranges of one cell must be contiguous. `powerScale` multiplies a UE's power per PRB.
    virtual void AddTransmission(uint32_t user, PrbRange range, float powerScale) = 0;
    /// Returns the EESM effective SINR over `rangeCount` ranges.
    float ComputeSinr(
        uint32_t user, const PrbRange* ranges, uint32_t rangeCount, float powerScale, float beta);

    /// Returns the PRBs of the user's serving cell.
    uint32_t GetPrbCount(uint32_t user) const
    {
        return m_prbCounts[m_deployment.GetServingCell(user)];
    }

    /// Returns the index of the latest CSI report that has reached the cells in this slot.
    int64_t GetCurrentReport() const
    {
        return m_currentReport;
    }

    /// Returns the SINR under the mean interference of the period before the current report. It is
    /// computed on demand, so idle users cost nothing.
    ChannelMeasurement Measure(uint32_t user) const;

    /// Returns the fading gain at the time of the current report.
    float GetReportedFading(uint32_t user, uint32_t subband) const
    {
        return m_deployment.GetFadingGain(user, m_direction,
                                          m_currentReport * m_reportSlots * m_slotTime, subband);
    }

    /// Returns the noise rise if the neighbours use every PRB; 0 if it cannot be known.
    virtual float ComputeFullLoadNoiseRise(uint32_t /*user*/) const
    {
        return 0;
    }

  protected:
    /// PRBs that have the same SINR.
    struct Segment
    {
        float sinr;
        float prbCount;
    };

    /// Returns the received power per PRB in mW, without fast fading.
    virtual float GetMeanSignalPower(uint32_t user) const = 0;
    /// Returns the interference energy at the user's receiver, from one report period's `energy`.
    virtual float ComputeInterferenceEnergy(uint32_t user,
                                            const std::vector<float>& energy) const = 0;

    /// Appends the SINRs of `range` to m_segments, for a received power per PRB of `signal`.
    virtual void AppendSegments(uint32_t user, PrbRange range, float signal) = 0;

    void AppendSegment(float sinr, uint32_t prbCount)
    {
        Segment& segment = m_segments.emplace_back();
        segment.sinr = sinr;
        segment.prbCount = static_cast<float>(prbCount);
    }

    const Deployment& m_deployment;
    float m_noisePerPrb;
    std::vector<uint32_t> m_prbCounts;               ///< by cell
    std::vector<std::vector<uint32_t>> m_neighbours; ///< by cell: the others on its carrier
    std::vector<float>* m_energy = nullptr;          ///< by cell, in this report period
    std::vector<Segment> m_segments;

  private:
    struct Period
    {
        int64_t number = -1;
        std::vector<float> energy;
    };

    Direction m_direction;
    Nanoseconds m_slotTime;
    int64_t m_reportSlots;
    int64_t m_reportDelaySlots;
    float m_usableSlotsPerReport;
    std::vector<Period> m_periods;
    int64_t m_slot = 0;
    int64_t m_currentReport = 0;
};

std::unique_ptr<InterferenceModel> CreateDownlinkModel(const NetworkSpec& network,
                                                       const Deployment& deployment);
std::unique_ptr<InterferenceModel> CreateUplinkModel(const NetworkSpec& network,
                                                     const Deployment& deployment);

} // namespace slicecosim
