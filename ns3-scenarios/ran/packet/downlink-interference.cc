#include "ran/packet/interference-model.h"

#include "ran/channel/bandwidths.h"

#include <algorithm>
#include <utility>

namespace slicecosim
{
namespace
{

/// With one sub-band, a neighbour is one block of interference, from the first PRB that it uses to
/// the last. With more, its allocations are scattered, and each PRB is summed separately.
class DownlinkInterferenceModel final : public InterferenceModel
{
  public:
    DownlinkInterferenceModel(const NetworkSpec& network, const Deployment& deployment)
        : InterferenceModel(network, deployment, Downlink),
          m_carriers(network.carriers.size(), {std::vector<float>(network.cells.size()), {}}),
          m_firstUsed(network.cells.size()),
          m_used(network.cells.size()),
          m_activity(network.radio.subbands > 1 ? network.cells.size() * kMaxPrbs : 0)
    {
        for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
        {
            m_cellCarriers.push_back(&m_carriers[network.cells[cell].carrier]);
        }
    }

    void BeginSlot(int64_t slot) override
    {
        InterferenceModel::BeginSlot(slot);
        if (std::exchange(m_powerRevision, m_deployment.GetPowerRevision()) !=
            m_deployment.GetPowerRevision())
        {
            for (uint32_t cell = 0; cell < m_used.size(); ++cell)
            {
                m_cellCarriers[cell]->powers[cell] = m_deployment.GetPowerPerPrb(cell);
            }
        }
        std::fill(m_used.begin(), m_used.end(), 0);
        std::fill(m_activity.begin(), m_activity.end(), 0.0F);
        m_hasEdges = false;
    }

    void AddTransmission(uint32_t user, PrbRange range, float /*powerScale*/) override
    {
        const uint32_t cell = m_deployment.GetServingCell(user);
        m_firstUsed[cell] = m_used[cell] == 0 ? range.first : m_firstUsed[cell];
        m_used[cell] += range.count;
        (*m_energy)[cell] += static_cast<float>(range.count); // multiplied by the power later
        for (uint32_t offset = 0; !m_activity.empty() && offset < range.count; ++offset)
        {
            m_activity[(range.first + offset) * m_used.size() + cell] = 1;
        }
    }

    float ComputeFullLoadNoiseRise(uint32_t user) const override
    {
        return 1 + SumNeighbourPowers<float>(user, [](int32_t /*cell*/) { return 1.0F; }) /
                       m_noisePerPrb;
    }

  private:
    void AppendSegments(uint32_t user, PrbRange range, float signal) override
    {
        if (m_activity.empty())
        {
            AppendBlockSegments(user, range, signal);
            return;
        }
        for (uint32_t prb = range.first; prb < range.first + range.count; ++prb)
        {
            const float* activity = &m_activity[prb * m_used.size()];
            const auto interference =
                SumNeighbourPowers<float>(user, [=](int32_t cell) { return activity[cell]; });
            AppendSegment(signal / (m_noisePerPrb + interference), 1);
        }
    }

    void AppendBlockSegments(uint32_t user, PrbRange range, float signal)
    {
        if (!std::exchange(m_hasEdges, true))
        {
            FindEdges();
        }
        const std::vector<Edge>& edges = m_cellCarriers[m_deployment.GetServingCell(user)]->edges;

        const uint32_t end = range.first + range.count;
        uint32_t start = range.first;
        double interferencePlusNoise = m_noisePerPrb + ComputeInterference(start, user);
        auto edge = std::partition_point(edges.begin(), edges.end(), [&](const Edge& candidate) {
            return candidate.prb <= start;
        });
        const auto closeSegment = [&](uint32_t prb) {
            AppendSegment(signal / static_cast<float>(interferencePlusNoise), prb - start);
            start = prb;
        };
        for (; edge != edges.end() && edge->prb < end; ++edge)
        {
            if (edge->prb > start)
            {
                closeSegment(edge->prb);
            }
            interferencePlusNoise += edge->power * m_deployment.GetGain(user, edge->cell);
        }
        closeSegment(end);
    }

    /// Where a cell's block begins or, with a negative power, ends.
    struct Edge
    {
        uint32_t prb;
        uint32_t cell;
        float power;
    };

    struct Carrier
    {
        std::vector<float> powers; ///< by cell; 0 for those of other carriers
        std::vector<Edge> edges;   ///< sorted, and repeated once because a range may wrap
    };

    float GetMeanSignalPower(uint32_t user) const override
    {
        const uint32_t cell = m_deployment.GetServingCell(user);
        return m_deployment.GetPowerPerPrb(cell) * m_deployment.GetGain(user, cell);
    }

    float ComputeInterferenceEnergy(uint32_t user, const std::vector<float>& energy) const override
    {
        return SumNeighbourPowers<float>(user, [&](int32_t cell) { return energy[cell]; });
    }

    /// Uses double precision, because edges subtract strong neighbours from this sum.
    double ComputeInterference(uint32_t prb, uint32_t user) const
    {
        const uint32_t prbCount = m_prbCounts[m_deployment.GetServingCell(user)];
        const uint32_t* first = m_firstUsed.data();
        const uint32_t* used = m_used.data();
        return SumNeighbourPowers<double>(user, [=](int32_t cell) {
            // Unsigned, so a PRB before the block's start is far past its end.
            const uint32_t offset = prb - first[cell];
            return static_cast<float>(std::min(offset, offset + prbCount) < used[cell]);
        });
    }

    /// Returns the weighted sum of the other cells' received powers. Its total cost is quadratic in
    /// the network's size, so it is branch-free and vectorizes.
    template <typename Sum, typename Weight>
    Sum SumNeighbourPowers(uint32_t user, Weight weight) const
    {
        const auto serving = static_cast<int32_t>(m_deployment.GetServingCell(user));
        const auto cellCount = static_cast<int32_t>(m_used.size());
        const float* powers = m_cellCarriers[serving]->powers.data();
        const float* gains = m_deployment.GetGains(user);
        Sum sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int32_t cell = 0; cell < cellCount; ++cell)
        {
            sum += powers[cell] * gains[cell] * weight(cell) * static_cast<float>(cell != serving);
        }
        return sum;
    }

    void FindEdges()
    {
        for (Carrier& carrier : m_carriers)
        {
            carrier.edges.clear();
        }
        for (uint32_t cell = 0; cell < m_used.size(); ++cell)
        {
            if (m_used[cell] > 0 && m_used[cell] < m_prbCounts[cell] && !m_neighbours[cell].empty())
            {
                auto& [powers, edges] = *m_cellCarriers[cell];
                const uint32_t end =
                    WrapPrbIndex(m_firstUsed[cell] + m_used[cell], m_prbCounts[cell]);
                edges.push_back({m_firstUsed[cell], cell, powers[cell]});
                edges.push_back({end, cell, -powers[cell]});
            }
        }
        for (auto& [powers, edges] : m_carriers)
        {
            std::sort(edges.begin(), edges.end(),
                      [](const Edge& a, const Edge& b) { return a.prb < b.prb; });
            for (size_t index = 0, count = edges.size(); index < count; ++index)
            {
                const auto [prb, cell, power] = edges[index];
                edges.push_back({prb + m_prbCounts[cell], cell, power});
            }
        }
    }

    std::vector<Carrier> m_carriers;
    std::vector<Carrier*> m_cellCarriers; ///< by cell
    std::vector<uint32_t> m_firstUsed;    ///< by cell: its block in this slot
    std::vector<uint32_t> m_used;
    std::vector<float> m_activity; ///< by PRB and cell: 1 if in use; empty with one sub-band
    uint32_t m_powerRevision = UINT32_MAX;
    bool m_hasEdges = false;
};

} // namespace

std::unique_ptr<InterferenceModel> CreateDownlinkModel(const NetworkSpec& network,
                                                       const Deployment& deployment)
{
    return std::make_unique<DownlinkInterferenceModel>(network, deployment);
}

} // namespace slicecosim
