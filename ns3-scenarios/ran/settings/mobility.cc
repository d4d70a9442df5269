#include "ran/settings/mobility.h"

#include <ns3/constant-velocity-mobility-model.h>
#include <ns3/double.h>
#include <ns3/object-factory.h>
#include <ns3/pointer.h>
#include <ns3/position-allocator.h>
#include <ns3/string.h>

#include <regex>
#include <sys/resource.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace slicecosim
{
namespace
{

/// Lists ns-3's registered mobility models, except those that are stationary or need set-up in C++.
std::vector<std::string> ListModelNames()
{
    const std::regex usable("ns3::(?!ConstantPosition|ConstantAcceleration|Hierarchical|Waypoint|"
                            "Geo)(.+)MobilityModel");
    std::vector<std::string> names;
    for (uint16_t index = 0; index < ns3::TypeId::GetRegisteredN(); ++index)
    {
        const ns3::TypeId type = ns3::TypeId::GetRegistered(index);
        const std::string name = type.GetName();
        if (std::smatch match; type.GetParent() == ns3::MobilityModel::GetTypeId() &&
                               std::regex_match(name, match, usable))
        {
            names.push_back(match[1]);
        }
    }
    std::sort(names.begin(), names.end());
    return names;
}

std::string FormatConstantVariable(double value)
{
    return "ns3::ConstantRandomVariable[Constant=" + FormatNumber(value) + "]";
}

ns3::Ptr<ns3::PositionAllocator> CreatePositionAllocator(const ns3::Rectangle& area)
{
    const auto uniform = [](double low, double high) {
        return ns3::StringValue("ns3::UniformRandomVariable[Min=" + FormatNumber(low) +
                                "|Max=" + FormatNumber(high) + "]");
    };
    return ns3::CreateObjectWithAttributes<ns3::RandomRectanglePositionAllocator>(
        "X", uniform(area.xMin, area.xMax), "Y", uniform(area.yMin, area.yMax), "Z",
        ns3::DoubleValue(kUserHeightM));
}

/// The attributes through which ns-3's models take a speed and an area. Each model has a subset.
SettingTexts GetDefaultAttributes(const std::string& model,
                                  const ns3::Rectangle& area,
                                  double speed)
{
    const std::string rectangle = FormatNumber(area.xMin) + "|" + FormatNumber(area.xMax) + "|" +
                                  FormatNumber(area.yMin) + "|" + FormatNumber(area.yMax);
    return {{"Bounds", model == "GaussMarkov" ? rectangle + "|0|100" : rectangle},
            {"Speed", FormatConstantVariable(speed)},
            {"Pause", FormatConstantVariable(0)},
            {"MeanVelocity", FormatConstantVariable(speed)},
            {"NormalPitch", "ns3::NormalRandomVariable[Mean=0|Variance=0|Bound=1]"},
            {"MinSpeed", FormatNumber(speed)},
            {"MaxSpeed", FormatNumber(speed * 1.001)},
            {"MinX", FormatNumber(area.xMin)},
            {"MaxX", FormatNumber(area.xMax)},
            {"MinY", FormatNumber(area.yMin)},
            {"MaxY", FormatNumber(area.yMax)},
            {"Z", FormatNumber(kUserHeightM)}};
}

/// Parses `text` in a child process, because ns-3 aborts on most malformed attribute values.
bool IsValidAttributeValue(const ns3::AttributeChecker& checker, const std::string& text)
{
    const pid_t child = fork();
    if (child == 0)
    {
        const rlimit noCoreDump{};
        setrlimit(RLIMIT_CORE, &noCoreDump);
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        _exit(checker.CreateValidValue(ns3::StringValue(text)) ? 0 : 1);
    }
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
    {
        throw std::system_error(errno, std::generic_category(), "validating an ns-3 attribute");
    }
    return status == 0;
}

/// Declares the key `mobility.ATTRIBUTE`, and returns its validated text or an empty string.
std::string DeclareAttribute(Settings& settings, const ns3::TypeId::AttributeInformation& attribute)
{
    const std::string key = "mobility." + attribute.name;
    std::string text = settings.Text(
        key, "", "an ns-3 attribute value; empty derives it from the speed and the cell layout",
        std::regex_replace(attribute.help, std::regex("\\s+"), " "));
    if (!text.empty() && !IsValidAttributeValue(*attribute.checker, text))
    {
        ThrowInvalidSetting(key, text,
                            "an ns-3 attribute value in the format of its default, " +
                                attribute.initialValue->SerializeToString(attribute.checker));
    }
    return text;
}

void DeclareRefresh(Settings& settings, NetworkSpec& network)
{
    network.mobility.refreshM =
        settings.Number("mobility.refresh_m", network.mobility.refreshM, {0.1, 100}, "m",
                        "Distance that a UE moves before its path loss is recomputed");
    DeclareHandover(settings, network);
}

void CheckTraceIsNearCells(const NetworkSpec& network)
{
    constexpr double kMaxDistanceM = 5000;
    double distance = INFINITY;
    for (const CellSpec& cell : network.cells)
    {
        if (distance = std::min(distance, network.mobility.trace->EstimateDistance(cell.position));
            distance < kMaxDistanceM)
        {
            return;
        }
    }
    throw BadInput(
        "mobility.trace: stays " + FormatNumber(std::round(distance / 1000)) +
        " km from the nearest cell; align it with mobility.trace.offset or mobility.trace.origin");
}

} // namespace

void DeclareHandover(Settings& settings, NetworkSpec& network)
{
    MobilitySpec& spec = network.mobility;
    if (std::exchange(spec.hasHandovers, true))
    {
        return;
    }
    spec.hysteresisDb = settings.Number("handover.hysteresis_db", spec.hysteresisDb, {0, 30}, "dB",
                                        "Margin by which a neighbour must exceed the serving cell "
                                        "in event A3 (TS 38.331 hysteresis)");
    spec.timeToTrigger =
        kMillisecond * settings.Count("handover.time_to_trigger_ms", 160, {0, 5120}, "ms",
                                      "Time for which the A3 entry condition must hold before a "
                                      "handover (TS 38.331 timeToTrigger)");
}

void DeclareMobility(Settings& settings, NetworkSpec& network)
{
    MobilitySpec& spec = network.mobility;
    if (const InputTable* table = settings.File(
            "mobility.trace", "mobility", "SUMO floating car data or an ns-2 trace",
            "Vehicles that the UEs follow; a UE offers no traffic while it has no vehicle"))
    {
        spec.trace = std::make_shared<MobilityTrace>(*table);
        CheckTraceIsNearCells(network);
        spec.speedKmh = std::min(spec.trace->ComputeMeanSpeedKmh(), 500.0);
        DeclareRefresh(settings, network);
        return;
    }
    spec.speedKmh = settings.Number(
        "mobility.speed_kmh", 0, {0, 500}, "km/h",
        "Speed of the users; a value above 0 enables the other mobility and handover keys");
    if (spec.speedKmh == 0)
    {
        return;
    }
    const std::string model = settings.Choice(
        "mobility.model", "RandomDirection2d", ListModelNames(),
        "ns-3 mobility model of the users; each of its attributes is a key mobility.ATTRIBUTE");
    const ns3::TypeId type = ns3::TypeId::LookupByName("ns3::" + model + "MobilityModel");
    SettingTexts attributeOverrides;
    for (size_t index = 0; index < type.GetAttributeN(); ++index)
    {
        const auto attribute = type.GetAttribute(index);
        attributeOverrides[attribute.name] = DeclareAttribute(settings, attribute);
    }
    DeclareRefresh(settings, network);

    const double speed = spec.speedKmh / 3.6;
    spec.make = [=](const ns3::Rectangle& area, FastRandom random) {
        const auto mobility = ns3::ObjectFactory(type.GetName()).Create<ns3::MobilityModel>();
        if (attributeOverrides.count("PositionAllocator") > 0)
        {
            mobility->SetAttribute("PositionAllocator",
                                   ns3::PointerValue(CreatePositionAllocator(area)));
        }
        SettingTexts defaults = GetDefaultAttributes(model, area, speed);
        for (const auto& [name, text] : attributeOverrides)
        {
            const std::string value = text.empty() ? defaults[name] : text;
            if (!value.empty() && !mobility->SetAttributeFailSafe(name, ns3::StringValue(value)))
            {
                ThrowInvalidSetting("mobility." + name, value,
                                    "a value that ns-3 accepts for this attribute");
            }
        }
        if (const auto constantVelocityModel =
                ns3::DynamicCast<ns3::ConstantVelocityMobilityModel>(mobility))
        {
            // Deferred, because SetPosition resets the velocity.
            const double heading = 2 * M_PI * random.Uniform();
            ns3::Simulator::ScheduleNow(
                &ns3::ConstantVelocityMobilityModel::SetVelocity, constantVelocityModel,
                ns3::Vector(speed * std::cos(heading), speed * std::sin(heading), 0));
        }
        return mobility;
    };
}

} // namespace slicecosim
