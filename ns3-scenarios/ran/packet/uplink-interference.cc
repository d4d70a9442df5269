#include "ran/packet/interference-model.h"

#include <numeric>

namespace slicecosim
{
namespace
{

/// A cell receives interference from every user of its co-channel neighbours, on that user's PRBs.
class UplinkInterferenceModel final : public InterferenceModel
{
  public:
    UplinkInterferenceModel(const NetworkSpec& network, const Deployment& deployment)
        : InterferenceModel(network, deployment, Uplink)
    {
        for (const uint32_t prbCount : m_prbCounts)
        {
            m_receivers.push_back({std::vector<double>(prbCount)});
        }
    }

    void BeginSlot(int64_t slot) override
    {
        InterferenceModel::BeginSlot(slot);
        for (Receiver& receiver : m_receivers)
        {
            if (receiver.state != State::Empty)
            {
                std::fill(receiver.interference.begin(), receiver.interference.end(), 0.0);
                receiver.state = State::Empty;
            }
        }
    }

    void AddTransmission(uint32_t user, PrbRange range, float powerScale) override
    {
        const float perPrb = m_deployment.GetUplinkPower(user).perPrb * powerScale;
        const uint32_t serving = m_deployment.GetServingCell(user);
        const uint32_t end = WrapPrbIndex(range.first + range.count, m_prbCounts[serving]);
        for (const uint32_t cell : m_neighbours[serving])
        {
            const float power = perPrb * m_deployment.GetGain(user, cell);
            Receiver& receiver = m_receivers[cell];
            receiver.state = State::Differences;
            receiver.interference[range.first] += power;
            receiver.interference[end] -= power;
            receiver.interference[0] += end <= range.first ? power : 0;
            (*m_energy)[cell] += power * static_cast<float>(range.count);
        }
    }

  private:
    void AppendSegments(uint32_t user, PrbRange range, float signal) override
    {
        const uint32_t cell = m_deployment.GetServingCell(user);
        auto& [interference, state] = m_receivers[cell];

        if (state == State::Empty)
        {
            AppendSegment(signal / m_noisePerPrb, range.count);
            return;
        }
        if (state == State::Differences)
        {
            std::partial_sum(interference.begin(), interference.end(), interference.begin());
            state = State::Levels;
        }

        double level = NAN;
        for (uint32_t offset = 0; offset < range.count; ++offset)
        {
            if (const double current =
                    interference[WrapPrbIndex(range.first + offset, m_prbCounts[cell])];
                current != level)
            {
                level = current;
                AppendSegment(signal / (m_noisePerPrb + static_cast<float>(level)), 0);
            }
            ++m_segments.back().prbCount;
        }
    }

    enum class State
    {
        Empty,
        Differences, ///< each PRB holds its difference from the one before
        Levels
    };

    struct Receiver
    {
        std::vector<double> interference; ///< by PRB
        State state = State::Empty;
    };

    float GetMeanSignalPower(uint32_t user) const override
    {
        return m_deployment.GetUplinkPower(user).perPrb *
               m_deployment.GetGain(user, m_deployment.GetServingCell(user));
    }

    float ComputeInterferenceEnergy(uint32_t user, const std::vector<float>& energy) const override
    {
        return energy[m_deployment.GetServingCell(user)];
    }

    std::vector<Receiver> m_receivers; ///< by cell
};

} // namespace

std::unique_ptr<InterferenceModel> CreateUplinkModel(const NetworkSpec& network,
                                                     const Deployment& deployment)
{
    return std::make_unique<UplinkInterferenceModel>(network, deployment);
}

} // namespace slicecosim
