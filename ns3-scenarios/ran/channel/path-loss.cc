#include "ran/channel/path-loss.h"

#include "ran/channel/decibels.h"

#include <ns3/boolean.h>
#include <ns3/constant-position-mobility-model.h>
#include <ns3/node.h>
#include <ns3/object-factory.h>

#include <map>

namespace slicecosim
{
namespace
{

constexpr double kLosCorrelationDistanceM = 50; // TR 38.901 table 7.6.3.1-2
constexpr double kShortestDistanceM = 10;       // the lower limit of the path loss formulas

struct Shadowing
{
    double deviationDb;
    double correlationDistanceM;
};

struct ChannelParameters
{
    const char* modelType;
    /// As in ns-3.37. The count that AssignStreams returns varies with the ns-3 version.
    int64_t streamCount;
    Shadowing los;
    Shadowing nlos;
    Shadowing indoor;
};

/// By ChannelModel; TR 38.901 table 7.5-6. ns-3 has no shadowing parameters for indoor UEs.
constexpr std::array<ChannelParameters, 3> kChannelParameters{
    {{"ns3::ThreeGppUmaPropagationLossModel", 2, {4, 37}, {6, 50}, {7, 7}},
     {"ns3::ThreeGppUmiStreetCanyonPropagationLossModel", 5, {4, 10}, {7.82, 13}, {7, 7}},
     {"ns3::ThreeGppRmaPropagationLossModel", 5, {4, 37}, {8, 120}, {8, 120}}}};

const ChannelParameters& GetParameters(const CellSpec& cell)
{
    return kChannelParameters.at(static_cast<size_t>(cell.channel));
}

class FixedConditionModel : public ns3::ChannelConditionModel
{
  public:
    ns3::Ptr<ns3::ChannelCondition> GetChannelCondition(
        ns3::Ptr<const ns3::MobilityModel> /*a*/,
        ns3::Ptr<const ns3::MobilityModel> /*b*/) const override
    {
        return condition;
    }

    int64_t AssignStreams(int64_t /*stream*/) override
    {
        return 0;
    }

    const ns3::Ptr<ns3::ChannelCondition> condition = ns3::CreateObject<ns3::ChannelCondition>(
        ns3::ChannelCondition::LOS, ns3::ChannelCondition::O2O);
};

/// The models of ns-3.49 read the node of a position. At rest, it gets none of their in-car loss.
ns3::Ptr<ns3::MobilityModel> CreatePosition()
{
    const auto position = ns3::CreateObject<ns3::ConstantPositionMobilityModel>();
    ns3::CreateObject<ns3::Node>()->AggregateObject(position);
    return position;
}

} // namespace

double ComputeLosProbability(ChannelModel channel, double outdoorDistanceM, double userHeightM)
{
    if (channel == ChannelModel::Rma)
    {
        return std::min(1.0, std::exp((10 - outdoorDistanceM) / 1000));
    }
    if (outdoorDistanceM <= 18)
    {
        return 1;
    }
    const bool isUma = channel == ChannelModel::Uma;
    const double near = 18 / outdoorDistanceM;
    const double base = near + (1 - near) * std::exp(-outdoorDistanceM / (isUma ? 63 : 36));
    return isUma && userHeightM > 13 ? base * (1 + 1.25 * std::pow((userHeightM - 13) / 10, 1.5) *
                                                       std::pow(outdoorDistanceM / 100, 3) *
                                                       std::exp(-outdoorDistanceM / 150))
                                     : base;
}

PathLoss::PathLoss(const NetworkSpec& network, RandomStreams& streams)
    : m_network(network),
      m_users(network.users.size())
{
    const auto conditionModel = ns3::CreateObject<FixedConditionModel>();
    m_condition = conditionModel->condition;
    std::map<std::pair<ChannelModel, uint32_t>, ns3::Ptr<ns3::ThreeGppPropagationLossModel>> models;
    for (uint32_t cell = 0; cell < network.cells.size(); ++cell)
    {
        const CellSpec& spec = network.cells[cell];
        auto& model = models[{spec.channel, spec.carrier}];
        if (!model)
        {
            model = ns3::ObjectFactory(GetParameters(spec).modelType, "ShadowingEnabled",
                                       ns3::BooleanValue(false))
                        .Create<ns3::ThreeGppPropagationLossModel>();
            model->SetFrequency(network.carriers[spec.carrier].frequencyHz);
            model->SetChannelConditionModel(conditionModel);
            streams.Assign(model, GetParameters(spec).streamCount);
        }
        if (cell == 0 || model != m_sites.back().model ||
            ns3::CalculateDistance(spec.position, network.cells[cell - 1].position) > 0)
        {
            m_sites.push_back({cell, cell, model});
        }
        ++m_sites.back().endCell;
    }
    m_links.resize(m_users.size() * m_sites.size());
}

void PathLoss::SetUser(uint32_t user, const Building& building, FastRandom random)
{
    m_users[user] = {building, random};
    if (!m_userPosition) // created here, so that the cells and UEs have the first node ids
    {
        m_sitePosition = CreatePosition();
        m_userPosition = CreatePosition();
    }
}

void PathLoss::ComputeGains(
    uint32_t user, uint32_t site, const ns3::Vector& position, double movedM, float* gains)
{
    auto& [building, random] = m_users[user];
    const auto& [firstCell, endCell, model] = m_sites[site];
    const CellSpec& spec = m_network.cells[firstCell];
    ns3::Vector offset = m_network.wrapAround.ComputeOffset(spec.position, position);
    const double distanceM = std::max(offset.GetLength(), kShortestDistanceM);
    offset.z = building.heightM - spec.position.z;

    Link& link = m_links[user * m_sites.size() + site];
    if (random.Exponential(kLosCorrelationDistanceM) < movedM)
    {
        link.hasLineOfSight =
            random.Uniform() <
            ComputeLosProbability(spec.channel, distanceM - building.depthM, building.heightM);
    }
    const ChannelParameters& parameters = GetParameters(spec);
    const Shadowing& shadowing = building.isIndoor     ? parameters.indoor
                                 : link.hasLineOfSight ? parameters.los
                                                       : parameters.nlos;
    const double correlation = std::exp(-movedM / shadowing.correlationDistanceM);
    link.shadowing =
        static_cast<float>(correlation * link.shadowing +
                           std::sqrt(1 - correlation * correlation) * random.Normal(INFINITY));

    m_condition->SetLosCondition(link.hasLineOfSight ? ns3::ChannelCondition::LOS
                                                     : ns3::ChannelCondition::NLOS);
    m_sitePosition->SetPosition({0, 0, spec.position.z});
    m_userPosition->SetPosition({distanceM, 0, building.heightM});
    const double gainDb = model->CalcRxPower(0, m_sitePosition, m_userPosition) -
                          (m_network.radio.shadowing ? shadowing.deviationDb * link.shadowing : 0) -
                          building.ComputeLossDb(m_network.carriers[spec.carrier].frequencyHz);
    for (uint32_t cell = firstCell; cell < endCell; ++cell)
    {
        gains[cell] = static_cast<float>(
            FromDb(gainDb + m_antenna.ComputeGainDb(m_network.cells[cell].antenna, offset)));
    }
}

bool PathLoss::HasLineOfSight(uint32_t user, uint32_t cell) const
{
    const auto site = std::partition_point(
        m_sites.begin(), m_sites.end(), [&](const Site& other) { return other.endCell <= cell; });
    return m_links[user * m_sites.size() + (site - m_sites.begin())].hasLineOfSight;
}

} // namespace slicecosim
