// A scenario with per-cell control: slicecosim scenario=examples/extension
// Each cell has a different mix of video and web traffic, and the agent splits each cell's PRBs.
#include "bridge/registry.h"
#include "ran/ran-kpis.h"
#include "ran/settings/layout.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"
#include "traffic/traffic-settings.h"

using namespace slicecosim;

namespace
{

constexpr uint32_t kVideo = 0;
constexpr uint32_t kWeb = 1;
constexpr uint32_t kUsersPerSliceAndCell = 2;
constexpr uint32_t kStepsPerLoadChange = 10;
const std::vector<std::string> kFeatureNames{"video_load", "prb_use", "missed"};
// Percent of a cell's PRBs for video and for web.
const std::vector<std::string> kSplitNames{"10/90", "20/80", "30/70", "40/60", "50/50",
                                           "60/40", "70/30", "80/20", "90/10"};

class Hotspot : public Scenario
{
  public:
    struct Config : Contract
    {
        explicit Config(Settings& settings)
        {
            DeclareLength(settings, 100, 0.05);
            stepTime = DeclareStep(settings, 20, {1, 1000}, "Simulated time between two actions");
            cellLoadBps = 1e6 * settings.Number("load_mbps", 14, {0.1, 1000}, "Mb/s",
                                                "Offered load of both slices in each cell");
            network.association = Association::OwnCell;
            DeclareRadio(settings, network);
            DeclareLayout(settings, network, 3, {0, 46, 3.5, 20, 200});
            DeclareEfficiency(settings, network, 1.8);
            const size_t cellCount = network.cells.size();
            for (const std::string name : {"video", "web"})
            {
                traffic.push_back(DeclareTraffic(settings, name, "poisson", 1400, false)[Downlink]);
                AddSlice(network, {name, 20'000, 20 * kMillisecond},
                         cellCount * kUsersPerSliceAndCell);
            }
            observations =
                Space::Box({cellCount, kFeatureNames.size()}, 0, 1).WithNames(kFeatureNames);
            actions = Space::MultiDiscrete(std::vector<uint32_t>(cellCount, kSplitNames.size()))
                          .WithNames(kSplitNames);
            maxReplicas = CheckSize(network);
        }

        NetworkSpec network;
        std::vector<std::shared_ptr<const Traffic>> traffic; ///< by slice
        double cellLoadBps = 0;
    };

    // The load takes the first random stream, so that it is the same at every fidelity.
    Hotspot(const Config& config, RandomStreams& streams)
        : m_config(config),
          m_random(streams.Fast()),
          m_ran(MakeRan(config.network, streams)),
          m_ranKpis(*m_ran, m_kpis),
          m_videoLoads(config.network.cells.size())
    {
    }

    void Act(double* action) override
    {
        for (uint32_t cell = 0; cell < m_videoLoads.size(); ++cell)
        {
            const double percent = 10 * (action[cell] + 1);
            m_ran->SetPolicy(cell, {{0, percent, percent}, {0, 100 - percent, 100 - percent}});
        }
    }

    void Observe(Outcome& outcome) override
    {
        if (m_step++ % kStepsPerLoadChange == 0)
        {
            ChangeLoads();
        }
        Counters total;
        m_ranKpis.Collect([&](const Usage& usage) {
            for (uint32_t cell = 0; cell < m_videoLoads.size(); ++cell)
            {
                Counters counters = usage.At(cell, kVideo);
                counters += usage.At(cell, kWeb);
                total += counters;
                const double prbUse = usage.seconds > 0 ? counters.busySeconds / usage.seconds : 0;
                float* features = outcome.observation + cell * kFeatureNames.size();
                features[0] = static_cast<float>(m_videoLoads[cell]);
                features[1] = static_cast<float>(std::min(prbUse, 1.0));
                features[2] = static_cast<float>(counters.MissedShare());
            }
        });
        m_kpis.Record(m_missed, total.MissedShare());
        outcome.reward = 1 - total.MissedShare();
    }

  private:
    void ChangeLoads()
    {
        for (double& videoLoad : m_videoLoads)
        {
            videoLoad = 0.1 + 0.8 * m_random.Uniform();
        }
        for (uint32_t user = 0; user < m_config.network.users.size(); ++user)
        {
            const auto [slice, cell] = m_config.network.users[user];
            const double fraction = slice == kVideo ? m_videoLoads[cell] : 1 - m_videoLoads[cell];
            m_ran->Offer(user, Downlink, *m_config.traffic[slice],
                         fraction * m_config.cellLoadBps / kUsersPerSliceAndCell,
                         m_random.Fork(user));
        }
    }

    const Config& m_config;
    FastRandom m_random;
    ns3::Ptr<Ran> m_ran;
    RanKpis m_ranKpis;
    Kpi m_missed = m_kpis.Add({"missed", "", "Fraction of the traffic that was late or lost",
                               kUnitInterval, Objective::Minimize});
    std::vector<double> m_videoLoads; ///< by cell: the fraction of its offered load that is video
    uint32_t m_step = 0;
};

const Registration<Hotspot> kRegistration("hotspot",
                                          "Per-cell PRB splits for a video and a web slice");

} // namespace
