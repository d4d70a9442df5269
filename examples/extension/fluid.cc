// A RAN back end: slicecosim scenario=examples/extension fidelity=fluid fluid.buffer_ms=50
// Like `flow`, but traffic that exceeds a slice's grant waits in a finite buffer.
#include "ran/backend.h"
#include "ran/ran.h"

using namespace slicecosim;

namespace
{

class FluidRan : public Ran
{
  public:
    FluidRan(const NetworkSpec& network, double bufferSeconds)
        : Ran(network),
          m_bufferSeconds(bufferSeconds),
          m_ratesBps(network.users.size()),
          m_backlogBits(network.cells.size(), std::vector<double>(network.slices.size())),
          m_updatedAt(network.cells.size(), NowNs())
    {
    }

  private:
    void SetTraffic(uint32_t user,
                    Direction /*direction*/,
                    const Traffic* traffic,
                    double rateBps,
                    FastRandom /*random*/) override
    {
        const uint32_t cell = m_network.users[user].cell;
        AdvanceCell(cell);
        const bool isFullBuffer = traffic != nullptr && traffic->FullBufferPacketBytes() > 0;
        m_ratesBps[user] =
            isFullBuffer ? m_network.cells[cell].capacityBps : std::max(rateBps, 0.0);
    }

    void PreparePolicyChange(uint32_t cell) override
    {
        AdvanceCell(cell);
    }

    void UpdateStats() override
    {
        for (uint32_t cell = 0; cell < m_network.cells.size(); ++cell)
        {
            AdvanceCell(cell);
        }
    }

    /// Accounts for the time since the cell's last update, in which rates and policy were constant.
    void AdvanceCell(uint32_t cell)
    {
        const double seconds = ToSeconds(NowNs() - m_updatedAt[cell]);
        m_updatedAt[cell] = NowNs();
        if (seconds == 0)
        {
            return;
        }
        std::vector<double>& backlogBits = m_backlogBits[cell];
        std::vector<SliceAllocation> demands(backlogBits.size());
        for (uint32_t user = 0; user < m_ratesBps.size(); ++user)
        {
            if (const UserSpec& spec = m_network.users[user]; spec.cell == cell)
            {
                m_stats.usage.At(cell, spec.slice).offeredBits += m_ratesBps[user] * seconds;
                backlogBits[spec.slice] += m_ratesBps[user] * seconds;
                demands[spec.slice].demand = backlogBits[spec.slice];
                ++demands[spec.slice].userCount;
            }
        }
        const double capacityBps = m_network.GetCapacityBps(cell, Downlink);
        AllocateCapacity(m_policies[Downlink][cell], capacityBps * seconds, demands);
        for (uint32_t slice = 0; slice < demands.size(); ++slice)
        {
            const double remainingBits = backlogBits[slice] - demands[slice].grant;
            backlogBits[slice] = std::min(remainingBits, capacityBps * m_bufferSeconds);
            Counters& counters = m_stats.usage.At(cell, slice);
            counters.deliveredBits += demands[slice].grant;
            counters.missedBits += remainingBits - backlogBits[slice];
            counters.busySeconds += demands[slice].grant / capacityBps;
        }
    }

    double m_bufferSeconds;
    std::vector<double> m_ratesBps;                 ///< by user
    std::vector<std::vector<double>> m_backlogBits; ///< by cell and slice
    std::vector<Nanoseconds> m_updatedAt;           ///< by cell
};

class FluidBackend : public RanBackend
{
  public:
    explicit FluidBackend(Settings& settings)
        : m_bufferMs(settings.Number("fluid.buffer_ms",
                                     10,
                                     {0, 1e4},
                                     "ms",
                                     "Buffer of each slice in each cell at fidelity=fluid, as time "
                                     "at the cell's capacity"))
    {
    }

    bool CarriesPackets() const override
    {
        return false;
    }

    ns3::Ptr<Ran> CreateRan(const NetworkSpec& network, RandomStreams& /*streams*/) const override
    {
        return ns3::CreateObject<FluidRan>(network, m_bufferMs / 1000);
    }

    uint32_t CheckLimits(const NetworkSpec& network) const override
    {
        CheckLimit(network.cells.size(), 16, "cells at fidelity=fluid");
        if (network.Carries(Uplink))
        {
            throw BadInput("fidelity=fluid: has no uplink, but a slice has uplink traffic");
        }
        return 256;
    }

  private:
    double m_bufferMs;
};

const BackendRegistration<FluidBackend> kRegistration("fluid",
                                                      "rates and capacities, with a finite buffer");

} // namespace
