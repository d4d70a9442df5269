#include "bridge/registry.h"
#include "ran/ran-kpis.h"
#include "scenarios/multitier/admission-role.h"

namespace slicecosim
{
namespace
{

SettingTexts GetOverbookedSettings()
{
    SettingTexts values{{"overbooking", "2"},    {"observation", "measured"},
                        {"steps", "1250"},       {"warmup", "0.2"},
                        {"iot.delay_cost", "0"}, {"urllc.delay_cost", "0"},
                        {"embb.delay_cost", "0"}};
    values.merge(GetCongestedSettings());
    return values;
}

Settings& DeclarePresets(Settings& settings)
{
    settings.DeclarePresets({
        {"paper",
         "The paper's configuration as published: its state, billing, utility reward and DQN",
         {{"observation", "running"},
          {"reward", "utility"},
          {"billing", "admitted"},
          {"steps", "20000"},
          {"warmup", "0"}}},
        {"congested", "More demand than capacity, so that the admission policy matters",
         GetCongestedSettings()},
        {"overbooked", "Admission beyond the nominal capacity, from measured load and channels",
         GetOverbookedSettings()},
    });
    return settings;
}

/// Each step, the agent admits the head of one queue of slice requests, or waits.
class Multitier : public Scenario
{
  public:
    struct Config : AdmissionConfig
    {
        explicit Config(Settings& settings) : AdmissionConfig(DeclarePresets(settings))
        {
        }
    };

    // Requests take the first stream, so that they are the same at every fidelity.
    Multitier(const Config& config, RandomStreams& streams)
        : m_arrivals(config.admission, streams.Fast()),
          m_ran(MakeRan(config.network, streams)),
          m_role(config, *m_ran, m_kpis),
          m_ranKpis(*m_ran, m_kpis)
    {
    }

    void Act(double* action) override
    {
        m_role.Act(action);
    }

    void Observe(Outcome& outcome) override
    {
        m_ranKpis.Collect();
        m_role.EndStep(m_ranKpis);
        m_arrivals.Draw(
            [&](const Admission::Request& request) { m_role.Enqueue(request.service, request); });
        m_role.Observe(outcome);
    }

  private:
    ArrivalProcess m_arrivals;
    ns3::Ptr<Ran> m_ran;
    AdmissionRole m_role;
    RanKpis m_ranKpis;
};

const Registration<Multitier> kRegistration(
    "multitier", "Slice admission on a macro cell and small cells (Okumu, 2021)");

} // namespace
} // namespace slicecosim
