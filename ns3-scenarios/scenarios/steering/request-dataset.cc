#include "scenarios/steering/request-dataset.h"

#include "ran/five-qi.h"

#include <algorithm>
#include <utility>

namespace slicecosim
{
namespace
{

enum ServiceClass : uint8_t
{
    Embb,
    Mmtc,
    Urllc
};

struct UseCase
{
    ServiceClass classIndex;
    std::array<uint32_t, 3> fiveQis;
    double rateKbps;
    double packetBytes;
    uint32_t deviceCategory;
};

constexpr std::array<UseCase, 12> kUseCases{{
    {Embb, {4, 6, 8}, 5000, 1300, 16},     // video streaming
    {Mmtc, {9, 8, 70}, 2, 100, 1},         // smart meters
    {Urllc, {82, 83, 85}, 500, 200, 12},   // factory automation
    {Embb, {9, 8, 6}, 800, 900, 13},       // browsing
    {Mmtc, {9, 79, 70}, 20, 200, 3},       // asset tracking
    {Urllc, {3, 79, 86}, 1000, 400, 13},   // V2X
    {Embb, {2, 7, 1}, 1500, 1000, 14},     // video calls
    {Mmtc, {6, 9, 7}, 150, 500, 6},        // wearables and cameras
    {Urllc, {85, 84, 69}, 100, 250, 6},    // grid protection
    {Embb, {80, 3, 89}, 10'000, 1200, 18}, // AR and cloud gaming
    {Mmtc, {79, 84, 9}, 50, 150, 4},       // roadside sensors
    {Urllc, {87, 88, 80}, 4000, 800, 17},  // remote control
}};

} // namespace

RequestDataset::RequestDataset(InputTable rows, bool drawsHeldOutRows)
    : m_rows(std::move(rows)),
      m_trainingRows(m_rows.GetRowCount() * 7 / 10),
      m_drawableRows(m_rows.names.size())
{
    const size_t end = drawsHeldOutRows ? m_rows.GetRowCount() : m_trainingRows;
    for (size_t row = drawsHeldOutRows ? m_trainingRows : 0; m_rows.columnCount > 2 && row < end;
         ++row)
    {
        const double classIndex = m_rows.At(row, GetFeatureCount());
        if (classIndex >= 0 && classIndex < static_cast<double>(m_drawableRows.size()))
        {
            m_drawableRows[static_cast<size_t>(classIndex)].push_back(static_cast<uint32_t>(row));
        }
    }
    if (m_drawableRows.empty() ||
        std::any_of(m_drawableRows.begin(), m_drawableRows.end(),
                    [](const auto& classRows) { return classRows.empty(); }))
    {
        throw BadInput("data: has too few rows to hold out some of every class");
    }
}

const std::vector<std::string>& RequestDataset::GetClassNames() const
{
    return m_rows.names;
}

size_t RequestDataset::GetFeatureCount() const
{
    return m_rows.columnCount - 2;
}

std::vector<std::string> RequestDataset::GetFeatureNames() const
{
    std::vector<std::string> names = m_rows.columnNames;
    while (names.size() < GetFeatureCount())
    {
        names.push_back("feature" + std::to_string(names.size() + 1));
    }
    return names;
}

uint32_t RequestDataset::DrawRow(uint32_t classIndex, FastRandom random) const
{
    return m_drawableRows[classIndex][random.UniformInteger(
        static_cast<uint32_t>(m_drawableRows[classIndex].size()))];
}

void RequestDataset::WriteFeatures(uint32_t row, float* features) const
{
    std::copy_n(&m_rows.values[row * m_rows.columnCount], GetFeatureCount(), features);
}

void RequestDataset::PublishRows(std::map<std::string, std::vector<double>>& constants,
                                 bool includeHeldOutRows) const
{
    const auto split =
        m_rows.values.begin() + static_cast<ptrdiff_t>(m_trainingRows * m_rows.columnCount);
    constants["training_rows"].assign(m_rows.values.begin(), split);
    if (includeHeldOutRows)
    {
        constants["held_out_rows"].assign(split, m_rows.values.end());
    }
}

const std::vector<std::string>& GetStandardClassNames()
{
    static const std::vector<std::string> names{"embb", "mmtc", "urllc"};
    return names;
}

InputTable GenerateRequests(uint32_t rows)
{
    constexpr double kOnDefaultBearer =
        0.1; // the fraction of devices that request the default 5QI 9
    InputTable table{10,
                     {},
                     GetStandardClassNames(),
                     {"delay_budget_ms", "error_rate", "guaranteed_rate", "priority", "rate_kbps",
                      "packet_bytes", "device_category", "hour"}};
    for (uint32_t row = 0; row < rows; ++row)
    {
        FastRandom random = CreateRowRandom(row);
        const uint32_t group = row % kUseCases.size();
        const UseCase& useCase = kUseCases.at(group);
        const FiveQi& qos = *FindFiveQi(
            random.Uniform() < kOnDefaultBearer ? 9 : useCase.fiveQis.at(random.UniformInteger(3)));
        table.values.insert(
            table.values.end(),
            {qos.delayBudgetMs, qos.errorRate, qos.guaranteedRate ? 1.0 : 0.0, 1.0 * qos.priority,
             useCase.rateKbps * std::exp(1.5 * random.Normal(3)),
             std::min(1500.0, useCase.packetBytes * std::exp(0.6 * random.Normal(3))),
             std::clamp(std::round(useCase.deviceCategory + 4 * random.Normal(3)), 1.0, 22.0),
             1.0 * random.UniformInteger(24), static_cast<double>(useCase.classIndex),
             1.0 * group});
    }
    return table;
}

InputTable GenerateFirstPackets(const std::vector<ClassTraffic>& classes,
                                uint32_t packets,
                                uint32_t rows)
{
    InputTable table{3 * packets + 2, {}, GetStandardClassNames()};
    for (uint32_t packet = 1; packet <= packets; ++packet)
    {
        const std::string suffix = "." + std::to_string(packet);
        table.columnNames.insert(table.columnNames.end(),
                                 {"bytes" + suffix, "uplink" + suffix, "gap_s" + suffix});
    }
    for (uint32_t row = 0; row < rows; ++row)
    {
        const size_t classIndex = row % classes.size();
        std::array<std::unique_ptr<PacketSource>, 2> sources;
        std::array<Arrival, 2> next{};
        for (size_t direction = 0; direction < 2; ++direction)
        {
            if (const double rateBps = classes[classIndex].rateBps.at(direction); rateBps > 0)
            {
                sources.at(direction) = classes[classIndex].traffic.at(direction)->Start(
                    0, rateBps, CreateRowRandom(row));
                next.at(direction) = sources.at(direction)->Next();
            }
        }
        Nanoseconds last = std::min(next[0].time, next[1].time);
        for (uint32_t count = 0; count < packets; ++count)
        {
            const size_t direction = next[1].time < next[0].time ? 1 : 0;
            const Arrival packet = std::exchange(next.at(direction), sources.at(direction)->Next());
            table.values.insert(table.values.end(),
                                {1.0 * packet.bytes, 1.0 * static_cast<double>(direction),
                                 ToSeconds(packet.time - last)});
            last = packet.time;
        }
        table.values.insert(table.values.end(), {static_cast<double>(classIndex),
                                                 static_cast<double>(row / classes.size() % 5)});
    }
    return table;
}

} // namespace slicecosim
