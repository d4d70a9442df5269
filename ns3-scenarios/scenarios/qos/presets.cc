#include "scenarios/qos/presets.h"

#include <sstream>

namespace slicecosim
{
namespace
{

SettingTexts GetBenchPreset()
{
    SettingTexts values{
        {"macro.positions", "0,0,500,0,1000,0,1500,0"},
        {"macro.radius_m", "135"}, // the same area as the squares of benchmarks/stock-lte.cc
        {"macro.min_distance_m", "10"},
        {"macro.power_dbm", "46"},
        {"macro.frequency_ghz", "2.12"},
        {"radio.duplex", "fdd"},
        {"radio.indoor_fraction", "0"},
        {"radio.numerology", "0"},
        {"mmtc.5qi", "79"},
        {"urllc.target_bler", "0.1"},
        {"urllc.mcs_table", "1"}};
    for (const std::string slice : {"embb", "urllc", "mmtc"})
    {
        values.insert({{slice + ".users", "20"},
                       {slice + ".direction", "downlink"},
                       {slice + ".traffic", "periodic"},
                       {slice + ".packet_bytes", "1000"},
                       {slice + ".user_mbps", "1"},
                       {slice + ".swing", "0"}});
    }
    return values;
}

/// Parses `key=value` pairs that are separated by spaces.
SettingTexts ParsePairs(const std::string& text)
{
    SettingTexts values;
    std::istringstream pairs(text);
    for (std::string pair; pairs >> pair;)
    {
        values[pair.substr(0, pair.find('='))] = pair.substr(pair.find('=') + 1);
    }
    return values;
}

SettingTexts GetUrbanPreset()
{
    return ParsePairs(R"(
        macro.cells=21 macro.bandwidth_mhz=100 radio.indoor_fraction=0 mobility.speed_kmh=30
        hotspots.count=3 slices=embb,urllc
        embb.users=210 embb.user_mbps=1 embb.frame_rate=30 embb.swing=0
        urllc.users=42 urllc.user_mbps=0.2 urllc.swing=0 urllc.sla_reliability=0.99
        urllc.sla_weight=10
        control=cell action=direct controls=min_ratio,cell_bias_db steps=105)");
}

SettingTexts GetFactoryPreset()
{
    return ParsePairs(R"(
        macro.sectors=1 macro.channel=umi macro.height_m=10 macro.radius_m=40
        macro.min_distance_m=5 macro.power_dbm=30 macro.bandwidth_mhz=40
        radio.duplex=DSUU radio.indoor_fraction=0 slices=control,video
        control.users=20 control.direction=both control.traffic=periodic control.packet_bytes=64
        control.user_mbps=0.064 control.5qi=85 control.sla_delay_ms=5 control.sst=2
        control.target_bler=0.00001 control.mcs_table=3 control.grant_period_slots=4
        control.grant_bytes=64
        video.users=8 video.direction=uplink video.traffic=xr video.frame_rate=30
        video.packet_bytes=1400 video.user_mbps=3.5 video.swing=0.5 video.sla_reliability=0.99
        action=continuous steps=105)");
}

SettingTexts GetDedicatedPreset()
{
    SettingTexts values = ParsePairs(R"(
        macro.bandwidth_mhz=40 radio.indoor_fraction=0 radio.max_grants=0 load.hold_ms=100
        slices=urllc,voice,gaming,video,web
        urllc.users=6 urllc.user_mbps=0.5 urllc.sla_weight=50
        voice.users=40 voice.traffic=periodic voice.packet_bytes=100 voice.user_mbps=0.04
        voice.5qi=1
        gaming.users=8 gaming.traffic=xr gaming.user_mbps=2 gaming.5qi=3
        video.users=10 video.traffic=xr video.frame_rate=30 video.user_mbps=3 video.5qi=7
        web.users=12 web.traffic=on_off web.packet_bytes=1400 web.user_mbps=1 web.5qi=9
        action=direct controls=dedicated_ratio isolation=true dedicated_weight=1)");
    for (const std::string slice : {"urllc", "voice", "gaming", "video", "web"})
    {
        values.insert({{slice + ".active_fraction", "0.5"},
                       {slice + ".swing", "0"},
                       {slice + ".sla_reliability", slice == "urllc" ? "0.999" : "0.99"},
                       {slice + ".sla_weight", "5"}});
    }
    return values;
}

} // namespace

void DeclareQosPresets(Settings& settings)
{
    settings.DeclarePresets(
        {{"bench", "The reference workload: 4 cells and 60 users at 1 Mb/s", GetBenchPreset()},
         {"link",
          "One saturated user at a fixed SINR",
          {{"layout", "link"},
           {"link.numerology", "0"},
           {"link.frequency_ghz", "2.12"},
           {"radio.duplex", "fdd"},
           {"radio.fading", "false"},
           {"slices", "embb"},
           {"embb.users", "1"},
           {"embb.traffic", "full_buffer"},
           {"steps", "50"}}},
         {"calibration",
          "The UMa large-scale calibration of TR 38.901 section 7.8.1",
          {{"macro.cells", "57"},
           {"macro.spacing_m", "500"},
           {"macro.frequency_ghz", "6"},
           {"macro.power_dbm", "49"},
           {"macro.prbs", "111"}, // the calibration spreads the power over all 20 MHz
           {"radio.numerology", "0"},
           {"radio.noise_figure_db", "9"},
           {"radio.high_loss_fraction", "0.5"},
           {"slices", "embb"},
           {"embb.users", "2850"},
           {"embb.traffic", "full_buffer"},
           {"steps", "5"}}},
         {"urban", "21 cells with moving UEs and hot spots: ratios and handover bias by cell",
          GetUrbanPreset()},
         {"factory", "Control packets at 99.999% beside uplink video, on TDD", GetFactoryPreset()},
         {"dedicated", "The fewest dedicated PRBs for five slices whose UEs come and go",
          GetDedicatedPreset()}});
}

} // namespace slicecosim
