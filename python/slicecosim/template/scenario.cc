// Two slices share one cell. Their loads change at random, and the agent splits the PRBs.
// Run it with `slicecosim scenario=THIS_DIRECTORY`, which rebuilds it after a change.
#include "bridge/registry.h"
#include "ran/ran-kpis.h"
#include "ran/settings/layout.h"
#include "ran/settings/radio.h"
#include "ran/settings/slices.h"
#include "traffic/traffic-settings.h"

#include <ns3/log.h>

NS_LOG_COMPONENT_DEFINE("MyScenario"); // enable it with NS_LOG=MyScenario

using namespace slicecosim;

namespace
{

constexpr uint32_t kUsersPerSlice = 4;
constexpr uint32_t kSplitCount = 9; // the first slice gets 10% to 90%

class MyScenario : public Scenario
{
  public:
    // Each call on `settings` declares a key of the command line, and returns its value.
    struct Config : Contract
    {
        explicit Config(Settings& settings)
        {
            DeclareLength(settings, 200, 0.05);
            stepTime = DeclareStep(settings, 20, {1, 1000}, "Time between two decisions");
            loadBps = 1e6 * settings.Number("load_mbps", 15, {0.1, 1000}, "Mb/s",
                                            "Total offered load of the two slices");
            DeclareRadio(settings, network); // fidelity, and the radio. keys
            DeclareLayout(settings, network, 1, {100, 46, 3.5, 10});
            DeclareEfficiency(settings, network, 3.7);
            for (const std::string name : {"video", "web"})
            {
                traffic.push_back(DeclareTraffic(settings, name, "poisson", 1400, false)[Downlink]);
                AddSlice(network, {name, 20'000, 20 * kMillisecond}, kUsersPerSlice);
            }
            observations = Space::Box({2}, 0, 1).WithNames({"video_load", "missed"});
            actions = Space::Discrete(kSplitCount)
                          .WithNames({"10/90", "20/80", "30/70", "40/60", "50/50", "60/40", "70/30",
                                      "80/20", "90/10"});
            maxReplicas = CheckSize(network); // so that many replicas share a process
        }

        NetworkSpec network;
        std::vector<std::shared_ptr<const Traffic>> traffic;
        double loadBps = 0;
    };

    // All randomness comes from `streams`, so that a seed gives every agent the same traffic.
    MyScenario(const Config& config, RandomStreams& streams)
        : m_config(config),
          m_random(streams.Fast()),
          m_ran(MakeRan(config.network, streams)),
          m_ranKpis(*m_ran, m_kpis)
    {
    }

    void Act(double* action) override
    {
        const double percent = 10 * (*action + 1);
        NS_LOG_INFO("video gets " << percent << "% of the PRBs");
        for (uint32_t cell = 0; cell < m_config.network.cells.size(); ++cell)
        {
            // The dedicated, min and max ratios of each slice.
            m_ran->SetPolicy(cell, {{0, percent, percent}, {0, 100 - percent, 100 - percent}});
        }
    }

    void Observe(Outcome& outcome) override
    {
        m_ranKpis.Collect();
        const double missed =
            (m_ranKpis.Latest(0).MissedShare() + m_ranKpis.Latest(1).MissedShare()) / 2;
        m_kpis.Record(m_missed, missed);
        outcome.reward = 1 - missed;
        if (m_step++ % 10 == 0)
        {
            ChangeLoads();
        }
        outcome.observation[0] = static_cast<float>(m_videoLoad);
        outcome.observation[1] = static_cast<float>(missed);
    }

  private:
    void ChangeLoads()
    {
        m_videoLoad = 0.1 + 0.8 * m_random.Uniform();
        for (uint32_t user = 0; user < m_config.network.users.size(); ++user)
        {
            const uint32_t slice = m_config.network.users[user].slice;
            const double fraction = slice == 0 ? m_videoLoad : 1 - m_videoLoad;
            m_ran->Offer(user, Downlink, *m_config.traffic[slice],
                         fraction * m_config.loadBps / kUsersPerSlice, m_random.Fork(user));
        }
    }

    const Config& m_config;
    FastRandom m_random;
    ns3::Ptr<Ran> m_ran;
    RanKpis m_ranKpis;
    // A KPI is in `info` at every step, and its mean is a metric of the report.
    Kpi m_missed = m_kpis.Add({"missed", "", "Fraction of the packets that were late or lost",
                               kUnitInterval, Objective::Minimize});
    double m_videoLoad = 0;
    uint32_t m_step = 0;
};

const Registration<MyScenario> kRegistration("my_scenario", "Two slices share one cell");

} // namespace
