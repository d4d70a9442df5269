#include "ran/lte/lte-ran.h"

namespace slicecosim
{
namespace
{

constexpr const char* kAtLte = "at fidelity=lte";

struct LteCarrier
{
    uint32_t mhz;
    uint32_t prbCount;
    uint32_t rbgSize;
};

constexpr std::array<LteCarrier, 4> kLteCarriers{
    {{5, 25, 2}, {10, 50, 3}, {15, 75, 4}, {20, 100, 4}}};

const LteCarrier& FindNearestLteCarrier(uint32_t mhz)
{
    return kLteCarriers.at(std::min((mhz + 2) / 5, 4U) - 1);
}

struct LteBackend : RanBackend
{
    explicit LteBackend(Settings& /*settings*/)
    {
    }

    bool CarriesPackets() const override
    {
        return true;
    }

    ns3::Ptr<Ran> CreateRan(const NetworkSpec& network, RandomStreams& streams) const override
    {
        return CreateLteRan(network, streams);
    }

    uint32_t CheckLimits(const NetworkSpec& network) const override
    {
        CheckLimit(network.users.size(), 300, std::string("users ") + kAtLte);
        for (const SliceSpec& slice : network.slices)
        {
            if (slice.channelTrace && slice.carries[Uplink] && !network.fixedSinrDb)
            {
                throw BadInput(slice.name + ".channel_trace: is not supported in the uplink " +
                               kAtLte);
            }
        }
        return 1; // a second EPC aborts on an address collision
    }

    /// Fixes the keys to the behaviour of ns-3's LTE stack, so that `packet` can be matched to it.
    void ConstrainRadio(Settings& settings, const std::string& numerologyKey) const override
    {
        const SettingTexts fixed{
            {numerologyKey, "0"},
            {"radio.duplex", "fdd"},
            {"radio.mcs_table", "1"},
            {"radio.layers", "1"},
            {"radio.margin_db", "1"}, // its decoder is nearly ideal
            {"radio.cqi_delay_ms", "7"},
            {"radio.harq_slots", "7"},
            {"radio.harq_transmissions", "4"},
            {"radio.processing_slots", "2"},
            {"radio.decoding_ms", "0"},
            {"radio.data_symbols", "12"},
            {"radio.max_grants", "0"},
            {"radio.subbands", "1"},
            {"uplink.grant_slots", "11"},
            {"uplink.access", "ideal"}, // its buffer status reports need no grant
            {"uplink.split_slots", "false"},
            {"uplink.max_backoff_db", "0"}};
        for (const auto& [name, value] : fixed)
        {
            settings.Fix(name, value, kAtLte);
        }
    }

    void CheckRadio(const RadioSpec& radio) const override
    {
        const double tenths = 10 * radio.pathLossCompensation;
        if (tenths != std::round(tenths) || (tenths > 0 && tenths < 4))
        {
            ThrowInvalidSetting("uplink.alpha", FormatNumber(radio.pathLossCompensation),
                                std::string("0, or a multiple of 0.1 from 0.4 to 1 ") + kAtLte);
        }
        if (radio.targetPowerDbm != std::round(radio.targetPowerDbm))
        {
            ThrowInvalidSetting("uplink.p0_dbm", FormatNumber(radio.targetPowerDbm),
                                std::string("an integer ") + kAtLte);
        }
    }

    uint32_t SelectDefaultBandwidthMhz(uint32_t mhz) const override
    {
        return FindNearestLteCarrier(mhz).mhz;
    }

    void ConstrainCarrier(Settings& settings,
                          const std::string& prefix,
                          uint32_t mhz) const override
    {
        const std::string key = prefix + ".bandwidth_mhz";
        const LteCarrier& nearest = FindNearestLteCarrier(mhz);
        if (nearest.mhz != mhz)
        {
            ThrowInvalidSetting(key, std::to_string(mhz), std::string("5, 10, 15 or 20 ") + kAtLte);
        }
        const std::string when = std::string(kAtLte) + " with " + key + "=" + std::to_string(mhz);
        settings.Fix(prefix + ".prbs", std::to_string(nearest.prbCount), when);
        settings.Fix(prefix + ".group_prbs", std::to_string(nearest.rbgSize), when);
    }

    void ConstrainSlice(Settings& settings, const std::string& name) const override
    {
        settings.Fix(name + ".mcs_table", "1", kAtLte);
        settings.Fix(name + ".target_bler", FormatNumber(kDefaultTargetBler), kAtLte);
    }

    bool Supports(const NetworkSpec& /*network*/, RanFeature feature) const override
    {
        return feature != RanFeature::CellPower && feature != RanFeature::SlotTrace &&
               feature != RanFeature::SliceScheduling;
    }

    bool SupportsSpatialMultiplexing() const override
    {
        return false;
    }
};

const BackendRegistration<LteBackend> kRegistration("lte", "ns-3's LTE and EPC stack");

} // namespace
} // namespace slicecosim
