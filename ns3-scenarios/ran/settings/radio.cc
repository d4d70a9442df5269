#include "ran/settings/radio.h"

#include "ran/backend.h"
#include "ran/channel/bandwidths.h"
#include "ran/scheduler.h"

namespace slicecosim
{
namespace
{

Nanoseconds DeclareDuration(Settings& settings,
                            const std::string& name,
                            Nanoseconds defaultValue,
                            Range range,
                            const std::string& help)
{
    return kMillisecond * settings.Count(name, static_cast<uint32_t>(defaultValue / kMillisecond),
                                         range, "ms", help);
}

std::string DeclareDuplex(Settings& settings, const std::string& defaultPattern)
{
    const std::string allowed = "fdd, or up to 80 of the letters D, S and U, such as DDDSU";
    const std::string text = settings.Text(
        "radio.duplex", defaultPattern.empty() ? "fdd" : defaultPattern, allowed,
        "Duplex mode: fdd, or a TDD pattern of downlink (D), special (S) and uplink (U) slots");
    std::string pattern = text;
    std::transform(text.begin(), text.end(), pattern.begin(),
                   [](unsigned char letter) { return std::toupper(letter); });
    if (pattern == "FDD")
    {
        return "";
    }
    if (pattern.empty() || pattern.size() > 80 ||
        pattern.find_first_not_of("DSU") != std::string::npos)
    {
        ThrowInvalidSetting("radio.duplex", text, allowed);
    }
    if (pattern.find_first_of("DS") == std::string::npos ||
        pattern.find_first_of("SU") == std::string::npos)
    {
        ThrowInvalidSetting(
            "radio.duplex", text,
            "a pattern with a D or S slot for grants, and an S or U slot for HARQ feedback");
    }
    return pattern;
}

void DeclareFrame(Settings& settings, RadioSpec& radio)
{
    radio.tddPattern = DeclareDuplex(settings, radio.tddPattern);
    radio.dataSymbols = settings.Count(
        "radio.data_symbols", radio.dataSymbols, {2, 14}, "",
        "Data symbols among the 14 of a full slot; the others carry control channels");
    radio.specialSymbols =
        settings.Count("radio.special_symbols", std::min(radio.specialSymbols, radio.dataSymbols),
                       {2, 1.0 * radio.dataSymbols}, "",
                       "Downlink data symbols in a special slot of a TDD pattern");
    radio.maxGrants = settings.Count(
        "radio.max_grants", radio.maxGrants, {0, kMaxPrbs}, "",
        "Maximum grants per cell, slot and direction (PDCCH capacity); 0 for no limit");
}

void DeclareChannel(Settings& settings, RadioSpec& radio)
{
    radio.indoorFraction =
        settings.Number("radio.indoor_fraction", radio.indoorFraction, {0, 1}, "",
                        "Default probability that a UE is indoors (TR 38.901 section 7.4.3)");
    radio.highLossFraction = settings.Number(
        "radio.high_loss_fraction", radio.highLossFraction, {0, 1}, "",
        "Probability that an indoor UE is in a high-loss building, outside rural cells");
    radio.shadowing = settings.Flag("radio.shadowing", radio.shadowing, "TR 38.901 shadow fading");
    radio.fading = settings.Flag("radio.fading", radio.fading, "Time-correlated fast fading");
    radio.fadingSpeedKmh = settings.Number(
        "radio.fading_speed_kmh", radio.fadingSpeedKmh, {0, 500}, "km/h",
        "Minimum speed for the Doppler spread; a higher mobility.speed_kmh replaces it");
    radio.diversity = settings.Count("radio.diversity", radio.diversity, {1, 8}, "",
                                     "Number of independent Rayleigh branches (antenna and "
                                     "frequency diversity) whose power is averaged");
    radio.subbands = settings.Count("radio.subbands", radio.subbands, {1, 19}, "",
                                    "Number of sub-bands, each with independent fading and a CQI; "
                                    "above 1, scheduling is frequency-selective");
    radio.noiseFigureDb[Downlink] =
        settings.Number("radio.noise_figure_db", radio.noiseFigureDb[Downlink], {0, 30}, "dB",
                        "Noise figure of the UE receiver");
    radio.marginDb = settings.Number(
        "radio.margin_db", radio.marginDb, {0, 10}, "dB",
        "Implementation margin: the SINR that a receiver needs above an ideal LDPC decoder");
}

void DeclareTiming(Settings& settings, RadioSpec& radio)
{
    radio.cqiPeriod = DeclareDuration(settings, "radio.cqi_period_ms", radio.cqiPeriod, {1, 320},
                                      "Period of CQI reports");
    radio.cqiDelay = DeclareDuration(settings, "radio.cqi_delay_ms", radio.cqiDelay, {0, 100},
                                     "Delay from a CQI measurement until the scheduler uses it");
    radio.harqSlots =
        settings.Count("radio.harq_slots", radio.harqSlots, {1, 16}, "slots",
                       "Minimum HARQ round-trip time, from a failed transmission to its "
                       "retransmission; a TDD pattern adds the wait for feedback");
    radio.harqTransmissions = settings.Count(
        "radio.harq_transmissions", radio.harqTransmissions, {1, 8}, "",
        "Maximum HARQ transmissions of a transport block before its packets are dropped");
    radio.processingSlots =
        settings.Count("radio.processing_slots", radio.processingSlots, {0, 100}, "slots",
                       "Delay from a scheduling decision of the cell until its grant and downlink "
                       "data are transmitted");
    radio.decodingTime = FromMilliseconds(
        settings.Number("radio.decoding_ms", ToMilliseconds(radio.decodingTime), {0, 10}, "ms",
                        "Delay from the end of a slot until its transport blocks are decoded"));
}

void DeclareUplinkAccess(Settings& settings, RadioSpec& radio)
{
    radio.grantSlots = settings.Count("uplink.grant_slots", radio.grantSlots, {0, 100}, "slots",
                                      "Delay from a scheduling decision until the uplink "
                                      "transmission: radio.processing_slots plus K2");
    radio.reportsBuffers =
        settings.Choice("uplink.access",
                        radio.reportsBuffers && radio.grantSlots > 0 ? "request" : "ideal",
                        {"request", "ideal"},
                        "How the cell learns of uplink data: by scheduling requests and buffer "
                        "status reports (request), or at its arrival (ideal)") == "request";
    radio.requestPeriodSlots =
        settings.Count("uplink.sr_period_slots", radio.requestPeriodSlots, {1, 640}, "slots",
                       "Period of a UE's scheduling request occasions");
    radio.deductsGrants =
        settings.Flag("uplink.deduct_grants", radio.deductsGrants,
                      "Subtract the bytes granted since a buffer status report from that report");
    radio.splitsUplinkSlots = settings.Flag("uplink.split_slots", radio.splitsUplinkSlots,
                                            "Let proportional_fair and round_robin split a "
                                            "contended uplink slot equally among the UEs");
}

void DeclareUplinkPower(Settings& settings, RadioSpec& radio)
{
    radio.userPowerDbm = settings.Number("uplink.power_dbm", radio.userPowerDbm, {-10, 40}, "dBm",
                                         "Maximum transmit power of a UE");
    radio.targetPowerDbm = settings.Number(
        "uplink.p0_dbm", radio.targetPowerDbm, {-126, 24}, "dBm",
        "Target received power P0 of uplink power control, per 180 kHz (TS 38.213)");
    radio.pathLossCompensation = settings.Number(
        "uplink.alpha", radio.pathLossCompensation, {0, 1}, "",
        "Fraction of the path loss that uplink power control compensates (TS 38.213 alpha)");
    radio.maxPowerBackoffDb =
        settings.Number("uplink.max_backoff_db", radio.maxPowerBackoffDb, {0, 25}, "dB",
                        "Maximum reduction of the power per PRB that the scheduler accepts in "
                        "order to grant a power-limited UE more PRBs");
    radio.noiseFigureDb[Uplink] =
        settings.Number("uplink.noise_figure_db", radio.noiseFigureDb[Uplink], {0, 30}, "dB",
                        "Noise figure of the base station receiver");
}

void DeclareTrace(Settings& settings, NetworkSpec& network)
{
    for (const std::string& name :
         settings.Choices("trace", "", {"packets", "slots"},
                          "Traces of every packet and of every transport block; a run writes them "
                          "for its first episode"))
    {
        (name == "slots" ? network.tracesSlots : network.tracesPackets) = true;
    }
    if (network.tracesSlots)
    {
        RequireFeature(network, RanFeature::SlotTrace, "trace=slots");
    }
    if (network.tracesPackets && !network.backend->CarriesPackets())
    {
        throw BadInput("trace=packets: is not supported at fidelity=" + network.fidelity);
    }
}

uint32_t LookUpPrbCount(const std::string& key, uint32_t mhz, uint32_t numerology)
{
    std::string allowed = "one of";
    for (const ChannelBandwidth& channel : kChannelBandwidths)
    {
        if (const uint32_t prbCount = channel.prbCounts.at(numerology); prbCount != 0)
        {
            if (channel.mhz == mhz)
            {
                return prbCount;
            }
            allowed += " " + std::to_string(channel.mhz) + ",";
        }
    }
    ThrowInvalidSetting(key, std::to_string(mhz),
                        allowed + " at numerology " + std::to_string(numerology));
}

} // namespace

std::string DeclareScheduler(Settings& settings,
                             const std::string& key,
                             const std::string& defaultType,
                             const std::string& help)
{
    std::vector<std::string> names;
    std::string defaultValue;
    for (const auto& [name, type] : GetSchedulerTypes())
    {
        names.push_back(name);
        defaultValue = type == defaultType ? name : defaultValue;
    }
    return GetSchedulerTypes().at(settings.Choice(key, defaultValue, names, help));
}

void DeclareRadio(Settings& settings, NetworkSpec& network, const std::string& numerologyKey)
{
    DeclareBackend(settings, network);
    network.backend->ConstrainRadio(settings, numerologyKey);
    RadioSpec& radio = network.radio;
    radio.numerology = settings.Count(
        numerologyKey, radio.numerology, {0, 2}, "",
        "NR numerology: subcarrier spacing of 15, 30 or 60 kHz, with slots of 1, 0.5 or 0.25 ms");
    DeclareFrame(settings, radio);
    radio.mcsTable = settings.Count("radio.mcs_table", radio.mcsTable, {1, 3}, "",
                                    "Default MCS table of the slices (TS 38.214): 1 is up to "
                                    "64QAM, 2 is up to 256QAM, 3 has low code rates");
    radio.layers = settings.Count("radio.layers", radio.layers, {1, 4}, "",
                                  "Number of downlink MIMO layers, which split the power equally");
    radio.scheduler =
        DeclareScheduler(settings, "radio.scheduler", radio.scheduler,
                         "Default scheduler that allocates a slice's PRBs to its users");
    DeclareChannel(settings, radio);
    DeclareTiming(settings, radio);
    DeclareUplinkAccess(settings, radio);
    DeclareUplinkPower(settings, radio);
    network.backend->CheckRadio(radio);
    DeclareTrace(settings, network);
}

CarrierSpec DeclareCarrier(Settings& settings,
                           const std::string& prefix,
                           double defaultGhz,
                           uint32_t defaultMhz,
                           const NetworkSpec& network)
{
    const RanBackend& backend = network.GetBackend();
    CarrierSpec carrier;
    carrier.frequencyHz = 1e9 * settings.Number(prefix + ".frequency_ghz", defaultGhz, {0.5, 7.125},
                                                "GHz", "Carrier frequency");
    const std::string key = prefix + ".bandwidth_mhz";
    const uint32_t mhz =
        settings.Count(key, backend.SelectDefaultBandwidthMhz(defaultMhz), {5, 100}, "MHz",
                       "Channel bandwidth, from TS 38.101-1 table 5.3.2-1");
    backend.ConstrainCarrier(settings, prefix, mhz);
    carrier.prbCount =
        settings.Count(prefix + ".prbs", 0, {0, kMaxPrbs}, "",
                       "Number of PRBs of the carrier; 0 derives it from the bandwidth");
    carrier.prbCount = carrier.prbCount > 0 ? carrier.prbCount
                                            : LookUpPrbCount(key, mhz, network.radio.numerology);
    carrier.rbgSize =
        settings.Count(prefix + ".group_prbs", 1, {1, std::min(16.0, 1.0 * carrier.prbCount)}, "",
                       "PRBs in a resource block group (RBG), the downlink's allocation unit");
    if (const uint32_t rbgCount = carrier.prbCount / carrier.rbgSize;
        network.radio.subbands > rbgCount)
    {
        ThrowInvalidSetting("radio.subbands", std::to_string(network.radio.subbands),
                            "at most the " + std::to_string(rbgCount) +
                                " resource block groups of the " + prefix + " carrier");
    }
    return carrier;
}

Nanoseconds DeclareStep(Settings& settings,
                        uint32_t defaultMs,
                        Range range,
                        const std::string& help)
{
    return DeclareDuration(settings, "step_ms", defaultMs * kMillisecond, range, help);
}

uint32_t CheckSize(const NetworkSpec& network)
{
    CheckLimit(network.users.size(), kMaxUsers, "users");
    CheckLimit(network.cells.size(), kMaxCells, "cells");
    if (network.Carries(Uplink) && network.radio.GetSlotFraction(Uplink) == 0)
    {
        ThrowInvalidSetting("radio.duplex", network.radio.tddPattern,
                            "a pattern with an uplink slot");
    }
    return network.GetBackend().CheckLimits(network);
}

} // namespace slicecosim
