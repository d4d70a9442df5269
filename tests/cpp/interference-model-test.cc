#include "ran/packet/interference-model.h"
#include "ran/settings/layout.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"

#include <gtest/gtest.h>

namespace slicecosim
{
namespace
{

struct Block
{
    uint32_t user;
    PrbRange range;
};

/// Seven macro cells, and five small cells on a separate carrier.
NetworkSpec CreateTwoTierNetwork()
{
    Settings settings(SettingTexts{{"small.cells", "5"}});
    NetworkSpec network;
    DeclareRadio(settings, network);
    DeclareLayout(settings, network, 7, {200, 46, 3.5, 20});
    AddSlice(network, {"all", 100'000, kNever, {true, true}}, 60);
    return network;
}

/// Adjacent blocks from a random start, so cells are idle, partly used, wrapped or full.
std::vector<Block> DrawAllocations(const NetworkSpec& network,
                                   const Deployment& deployment,
                                   FastRandom& random)
{
    std::vector<Block> blocks;
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        const uint32_t prbCount = network.GetPrbCount(cell);
        uint32_t next = random.UniformInteger(prbCount);
        uint32_t remaining =
            std::min(prbCount, random.UniformInteger(3) * random.UniformInteger(prbCount));
        for (uint32_t user = 0; user < network.users.size() && remaining > 0; ++user)
        {
            if (deployment.GetServingCell(user) == cell)
            {
                const uint32_t count = 1 + random.UniformInteger(remaining);
                blocks.push_back({user, {next, count}});
                next = (next + count) % prbCount;
                remaining -= count;
            }
        }
    }
    return blocks;
}

class InterferenceModelTest : public testing::TestWithParam<Direction>
{
  protected:
    /// Returns the power per PRB in mW at the receiver of `user`'s block, from the sender of
    /// `other`'s.
    double ComputeReceivedPower(uint32_t user, uint32_t other) const
    {
        const uint32_t otherCell = m_deployment.GetServingCell(other);
        return GetParam() == Downlink
                   ? m_deployment.GetPowerPerPrb(otherCell) * m_deployment.GetGain(user, otherCell)
                   : m_deployment.GetUplinkPower(other).perPrb *
                         m_deployment.GetGain(other, m_deployment.GetServingCell(user));
    }

    double ComputeSinr(uint32_t user, uint32_t prb, const std::vector<Block>& blocks) const
    {
        const uint32_t cell = m_deployment.GetServingCell(user);
        const uint32_t prbCount = m_network.GetPrbCount(cell);
        double interferencePlusNoise = m_deployment.GetNoisePerPrb(GetParam());
        for (const auto& [other, range] : blocks)
        {
            const uint32_t otherCell = m_deployment.GetServingCell(other);
            if (otherCell != cell &&
                m_network.cells[otherCell].carrier == m_network.cells[cell].carrier &&
                (prb + prbCount - range.first) % prbCount < range.count)
            {
                interferencePlusNoise += ComputeReceivedPower(user, other);
            }
        }
        return ComputeReceivedPower(user, user) * m_deployment.GetFadingGain(user, GetParam(), 0) /
               interferencePlusNoise;
    }

    NetworkSpec m_network = CreateTwoTierNetwork();
    RandomStreams m_streams{1};
    Deployment m_deployment{m_network, m_streams};
};

TEST_P(InterferenceModelTest, EffectiveSinrEqualsSumOverPrbsAndInterferers)
{
    constexpr float kBeta = 10;
    const auto interferenceModel =
        (GetParam() == Downlink ? CreateDownlinkModel : CreateUplinkModel)(m_network, m_deployment);
    FastRandom random(1);
    for (int round = 0; round < 50; ++round)
    {
        interferenceModel->BeginSlot(0);
        const std::vector<Block> blocks = DrawAllocations(m_network, m_deployment, random);
        ASSERT_FALSE(blocks.empty());
        for (const auto& [user, range] : blocks)
        {
            interferenceModel->AddTransmission(user, range, 1);
        }
        for (const auto& [user, range] : blocks)
        {
            std::vector<double> sinrs;
            for (uint32_t offset = 0; offset < range.count; ++offset)
            {
                sinrs.push_back(ComputeSinr(user, range.first + offset, blocks));
            }
            const double worst = *std::min_element(sinrs.begin(), sinrs.end());
            double mean = 0;
            for (const double sinr : sinrs)
            {
                mean += std::exp((worst - sinr) / kBeta) / range.count;
            }
            const double expected = worst - kBeta * std::log(mean);
            ASSERT_NEAR(interferenceModel->ComputeSinr(user, &range, 1, 1, kBeta), expected,
                        1e-4 * expected + 1e-5);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Both, InterferenceModelTest, testing::Values(Downlink, Uplink));

} // namespace
} // namespace slicecosim
