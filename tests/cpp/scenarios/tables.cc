#include "bridge/registry.h"
#include "ran/five-qi.h"
#include "ran/phy/bler-curve.h"

namespace slicecosim
{
namespace
{

/// Exposes the 3GPP tables and the BLER curves to the Python tests, as constants.
struct Tables : Scenario
{
    struct Config : Contract
    {
        explicit Config(Settings& settings)
        {
            DeclareLength(settings, 1, 0);
            observations = Space::Box({1}, 0, 1);
            actions = Space::Discrete(1);
            for (const FiveQi& row : kFiveQis)
            {
                Add("5qi", {1.0 * row.value, 1.0 * row.priority, row.delayBudgetMs, row.errorRate,
                            row.guaranteedRate ? 1.0 : 0.0});
            }
            for (const uint32_t table : {1, 2, 3})
            {
                for (uint32_t index = 0; index < GetMcsTable(table).size(); ++index)
                {
                    AddMcs(table, index, GetMcsTable(table)[index]);
                }
            }
        }

        void AddMcs(double table, double index, const Mcs& mcs)
        {
            for (const uint32_t layers : {1, 2, 4})
            {
                for (uint32_t prbCount = 1; prbCount <= kMaxPrbs; ++prbCount)
                {
                    Add("tbs", {table, index, 1.0 * mcs.bitsPerSymbol, mcs.codeRateX1024,
                                1.0 * layers, 1.0 * prbCount,
                                1.0 * ComputeTransportBlockSize(
                                          mcs, prbCount, 12 * kDataElementsPerSymbol, layers)});
                }
            }
            Add("betas", {table, index, mcs.eesmBeta});
            for (const uint32_t bits : {24, 100, 500, 1000, 2000})
            {
                const BlerCurve curve(mcs, bits);
                Add("curves", {table, index, 1.0 * bits, curve.midpointDb, curve.widthDb});
            }
        }

        void Add(const std::string& name, std::initializer_list<double> row)
        {
            constants[name].insert(constants[name].end(), row);
        }
    };

    Tables(const Config& /*config*/, RandomStreams& /*streams*/)
    {
    }

    void Act(double* /*action*/) override
    {
    }

    void Observe(Outcome& /*outcome*/) override
    {
    }
};

const Registration<Tables> kRegistration("tables", "For tests of the radio tables");

} // namespace
} // namespace slicecosim
