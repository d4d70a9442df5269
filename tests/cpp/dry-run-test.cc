#include "ran/ran.h"
#include "ran/settings/layout.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"

#include <gtest/gtest.h>
#include <ns3/node-list.h>

namespace slicecosim
{
namespace
{

TEST(DryRun, CreatesNodesOnlyOnRequestAndComputesNoPathLoss)
{
    for (const char* fidelity : {"packet", "lte"})
    {
        Settings settings(SettingTexts{{"fidelity", fidelity}});
        NetworkSpec network;
        DeclareRadio(settings, network);
        DeclareLayout(settings, network, 3, {200, 46, 3.5, 20});
        AddSlice(network, {"all"}, 6);
        const uint32_t nodeCount = ns3::NodeList::GetNNodes();
        RandomStreams streams(0, /*isDryRun=*/true);
        const ns3::Ptr<Ran> ran = MakeRan(network, streams);
        EXPECT_TRUE(ran->CarriesPackets());
        EXPECT_EQ(ns3::NodeList::GetNNodes(), nodeCount);
        EXPECT_EQ(ran->GetDeployment().GetGain(5, 2), 1);
        EXPECT_EQ(ns3::NodeList::GetNNodes(), nodeCount + 9);
    }
}

} // namespace
} // namespace slicecosim
