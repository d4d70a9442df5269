#include "ran/channel/path-loss.h"
#include "ran/channel/placement.h"

#include <gtest/gtest.h>
#include <ns3/constant-position-mobility-model.h>
#include <ns3/node.h>
#include <ns3/object-factory.h>

namespace slicecosim
{
namespace
{

ns3::Ptr<ns3::MobilityModel> CreateNodeAt(const ns3::Vector& position)
{
    const auto mobility = ns3::CreateObject<ns3::ConstantPositionMobilityModel>();
    ns3::CreateObject<ns3::Node>()->AggregateObject(mobility);
    mobility->SetPosition(position);
    return mobility;
}

TEST(PathLoss, LosProbabilityMatchesNs3ConditionModels)
{
    constexpr int kDraws = 1500;
    for (const auto& [channel, name, siteHeightM, userHeightM] :
         {std::tuple{ChannelModel::Uma, "Uma", 25.0, 1.5},
          {ChannelModel::Uma, "Uma", 25.0, 22.5},
          {ChannelModel::Umi, "UmiStreetCanyon", 10.0, 1.5},
          {ChannelModel::Rma, "Rma", 35.0, 1.5}})
    {
        for (const double distanceM : {15, 100, 300})
        {
            const auto site = CreateNodeAt({0, 0, siteHeightM});
            const auto user = CreateNodeAt({distanceM, 0, userHeightM});
            ns3::ObjectFactory factory(std::string("ns3::ThreeGpp") + name +
                                       "ChannelConditionModel");
            double losCount = 0;
            for (int draw = 0; draw < kDraws; ++draw)
            {
                losCount += factory.Create<ns3::ChannelConditionModel>()
                                ->GetChannelCondition(site, user)
                                ->IsLos();
            }
            EXPECT_NEAR(ComputeLosProbability(channel, distanceM, userHeightM), losCount / kDraws,
                        0.05);
        }
    }
}

TEST(AntennaPattern, PeaksAtTheTiltAndHasA65DegreeBeamwidth)
{
    const auto computeGainDb = [](double azimuthDeg, double tiltDeg) {
        const double azimuth = ns3::DegreesToRadians(azimuthDeg);
        return AntennaPattern().ComputeGainDb(
            {150.0, 12, 10},
            {std::cos(azimuth), std::sin(azimuth), -std::tan(ns3::DegreesToRadians(tiltDeg))});
    };
    const double peakDb = 8 + 10 - 12 * std::pow(12.0 / 65, 2);
    EXPECT_NEAR(computeGainDb(150, 12), peakDb, 1e-3);
    EXPECT_NEAR(computeGainDb(150 + 32.5, 12), peakDb - 3, 1e-3);
    EXPECT_NEAR(computeGainDb(-30, 12), 8 + 10 - 30, 1e-3);
    EXPECT_LT(computeGainDb(150, 0.5), peakDb - 30);
}

TEST(WrapAround, EveryPointIsWithinTheHexagonOfASiteImage)
{
    FastRandom random(1);
    for (uint32_t siteCount = 1; siteCount <= 40; ++siteCount)
    {
        const HexagonalGrid grid = GenerateHexagonalGrid(siteCount, 500, true);
        ASSERT_EQ(grid.sites.size(), siteCount);
        for (int draw = 0; draw < 200; ++draw)
        {
            const ns3::Vector point(1e4 * random.Normal(3), 1e4 * random.Normal(3), 0);
            double nearestM = INFINITY;
            for (const ns3::Vector& site : grid.sites)
            {
                nearestM =
                    std::min(nearestM, grid.wrapAround.ComputeOffset(site, point).GetLength());
            }
            ASSERT_LE(nearestM, 500 / std::sqrt(3.0) + 1e-6) << siteCount << " sites";
        }
    }
}

TEST(WrapAround, CompleteRingsKeepTheirSites)
{
    for (const uint32_t siteCount : {7, 19, 37})
    {
        EXPECT_EQ(GenerateHexagonalGrid(siteCount, 500, true).sites,
                  GenerateHexagonalGrid(siteCount, 500, false).sites);
    }
}

TEST(Placement, UsersAreUniformOverTheHexagon)
{
    constexpr int kDraws = 20'000;
    FastRandom random(1);
    for (const auto azimuthDeg : {std::optional<double>(), std::optional(150.0)})
    {
        CellSpec cell;
        cell.antenna.azimuthDeg = azimuthDeg;
        cell.minDistanceM = 0;
        const auto [centre, radiusM] = GetEnclosingCircle(cell);
        EXPECT_NEAR(1.5 * radiusM * radiusM * (azimuthDeg ? 3 : 1), 500 * 500 / 2.0, 1e-6);
        double innerCount = 0;
        for (int draw = 0; draw < kDraws; ++draw)
        {
            const ns3::Vector position = DrawPosition(cell, random);
            innerCount += std::hypot(position.x - centre.x, position.y - centre.y) < radiusM / 2;
        }
        EXPECT_NEAR(innerCount / kDraws, M_PI / 4 / (1.5 * std::sqrt(3.0)), 0.01);
    }
}

} // namespace
} // namespace slicecosim
