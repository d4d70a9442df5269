#include "scenarios/qos/measurements.h"

#include "ran/channel/decibels.h"

namespace slicecosim
{

void MeasurementSpec::Declare(Settings& settings, const NetworkSpec& network, Contract& contract)
{
    for (const std::string& group : settings.Choices(
             "measurements", "", {"cell", "ue"},
             "Arrays to add to info at each step: by cell and slice (cell), and by UE (ue)"))
    {
        (group == "cell" ? hasCells : hasUsers) = true;
        RequireFeature(network, RanFeature::Channels, "measurements=" + group);
    }
    const auto add = [&](const std::vector<uint64_t>& shape,
                         std::initializer_list<Quantity> quantities) {
        for (const Quantity& quantity : quantities)
        {
            contract.measurements.push_back({quantity, shape});
        }
    };
    if (hasCells)
    {
        add({network.cells.size(), network.slices.size()},
            {{"cell.offered_mbps", "Mb/s", "IP traffic offered"},
             {"cell.throughput_mbps", "Mb/s", "IP traffic delivered"},
             {"cell.prb_use", "", "Fraction of the cell's PRBs in use"},
             {"cell.deadline_miss", "", "Fraction of the resolved packets that were missed"},
             {"cell.buffer_bytes", "bytes", "IP bytes queued or in HARQ"},
             {"cell.active_ues", "", "UEs with delivered or queued data"},
             {"cell.cqi", "", "Mean CQI of the UEs"}});
        add({network.cells.size()},
            {{"cell.neighbour_load", "",
              "Downlink PRB use of the other cells, weighted by their interference"}});
    }
    if (hasUsers)
    {
        add({network.users.size()}, {{"ue.cell", "", "Index of the serving cell"},
                                     {"ue.slice", "", "Index of the slice"},
                                     {"ue.sinr_db", "dB", "Wideband downlink SINR"},
                                     {"ue.cqi", "", "CQI at that SINR"},
                                     {"ue.buffer_bytes", "bytes", "IP bytes queued or in HARQ"},
                                     {"ue.head_of_line_ms", "ms", "Age of the oldest such packet"},
                                     {"ue.throughput_mbps", "Mb/s", "IP traffic delivered"}});
    }
}

RanMeasurements::RanMeasurements(const MeasurementSpec& spec, const Ran& ran)
    : m_spec(spec),
      m_ran(ran),
      m_network(ran.GetNetwork()),
      m_users(m_network.users.size()),
      m_loads(m_network.cells.size())
{
    for (uint32_t slice = 0; slice < m_network.slices.size(); ++slice)
    {
        m_selectors.emplace_back(m_network, slice, Downlink);
    }
}

float* RanMeasurements::Write(const Usage& usage, float* output)
{
    m_queues.assign(m_users.size(), {});
    m_ran.MeasureQueues(m_queues);
    MeasureUsers(usage);
    output = m_spec.hasCells ? WriteCells(usage, output) : output;
    return m_spec.hasUsers ? WriteUsers(usage.seconds, output) : output;
}

void RanMeasurements::MeasureUsers(const Usage& usage)
{
    const Deployment& deployment = m_ran.GetDeployment();
    for (uint32_t cell = 0; cell < m_loads.size(); ++cell)
    {
        double seconds = 0;
        for (uint32_t slice = 0; slice < m_network.slices.size(); ++slice)
        {
            seconds += usage.At(cell, slice).busySeconds - usage.At(cell, slice).uplinkSeconds;
        }
        m_loads[cell] = usage.seconds > 0
                            ? static_cast<float>(std::clamp(seconds / usage.seconds, 0.0, 1.0))
                            : 0;
    }
    m_neighbourhoods.assign(m_loads.size(), {});
    const float noise = deployment.GetNoisePerPrb(Downlink);
    const auto inverseMargin = static_cast<float>(FromDb(-m_selectors.front().GetMarginDb()));
    const uint32_t subbandCount = m_network.radio.subbands;
    const Nanoseconds now = NowNs();
    for (uint32_t index = 0; index < m_users.size(); ++index)
    {
        User& user = m_users[index];
        user.cell = deployment.GetServingCell(index);
        float interference = 0;
        float fullInterference = 0;
        for (uint32_t cell = 0; cell < m_loads.size(); ++cell)
        {
            if (cell != user.cell &&
                m_network.cells[cell].carrier == m_network.cells[user.cell].carrier)
            {
                const float power =
                    deployment.GetPowerPerPrb(cell) * deployment.GetGain(index, cell);
                fullInterference += power;
                interference += power * m_loads[cell];
            }
        }
        const float signal =
            deployment.GetPowerPerPrb(user.cell) * deployment.GetGain(index, user.cell);
        m_neighbourhoods[user.cell].current += interference / signal;
        m_neighbourhoods[user.cell].fullLoad += fullInterference / signal;
        float fading = 0;
        for (uint32_t subband = 0; subband < subbandCount; ++subband)
        {
            fading += deployment.GetFadingGain(index, Downlink, now, subband) /
                      static_cast<float>(subbandCount);
        }
        user.sinr = signal * fading / (interference + noise);
        user.cqi = static_cast<float>(
            m_selectors[m_network.users[index].slice].ComputeCqi(user.sinr * inverseMargin));
        const double totalBits = m_ran.GetStats().deliveredBits[index];
        user.intervalBits = totalBits - std::exchange(user.totalBits, totalBits);
    }
}

float* RanMeasurements::WriteCells(const Usage& usage, float* output)
{
    const size_t sliceCount = m_network.slices.size();
    m_groups.assign(m_loads.size() * sliceCount, {});
    for (uint32_t user = 0; user < m_users.size(); ++user)
    {
        Group& group = m_groups[m_users[user].cell * sliceCount + m_network.users[user].slice];
        group.bufferBytes += static_cast<double>(m_queues[user].bytes);
        group.activeCount += m_queues[user].bytes > 0 || m_users[user].intervalBits > 0 ? 1 : 0;
        group.cqiSum += m_users[user].cqi;
        ++group.userCount;
    }
    const double perSecond = usage.seconds > 0 ? 1 / usage.seconds : 0;
    constexpr size_t kArrayCount = 7;
    for (size_t index = 0; index < m_groups.size(); ++index)
    {
        const Counters& counters = usage.At(index / sliceCount, index % sliceCount);
        const Group& group = m_groups[index];
        const std::array<double, kArrayCount> values{
            1e-6 * counters.offeredBits * perSecond,
            1e-6 * counters.deliveredBits * perSecond,
            counters.busySeconds * perSecond /
                m_network.slices[index % sliceCount].CountDirections(),
            counters.MissedShare(),
            group.bufferBytes,
            group.activeCount,
            group.cqiSum / std::max(group.userCount, 1.0)};
        for (size_t array = 0; array < kArrayCount; ++array)
        {
            output[array * m_groups.size() + index] = static_cast<float>(values[array]);
        }
    }
    return std::transform(m_neighbourhoods.begin(), m_neighbourhoods.end(),
                          output + kArrayCount * m_groups.size(), [](const Neighbourhood& sums) {
                              return sums.fullLoad > 0
                                         ? static_cast<float>(sums.current / sums.fullLoad)
                                         : 0;
                          });
}

float* RanMeasurements::WriteUsers(double seconds, float* output) const
{
    constexpr size_t kArrayCount = 7;
    const Nanoseconds now = NowNs();
    for (size_t index = 0; index < m_users.size(); ++index)
    {
        const User& user = m_users[index];
        const QueueState& queue = m_queues[index];
        const std::array<double, kArrayCount> values{
            1.0 * user.cell,
            1.0 * m_network.users[index].slice,
            ToDb(user.sinr),
            user.cqi,
            static_cast<double>(queue.bytes),
            queue.bytes > 0 ? ToMilliseconds(now - queue.oldestArrival) : 0,
            seconds > 0 ? 1e-6 * user.intervalBits / seconds : 0};
        for (size_t array = 0; array < kArrayCount; ++array)
        {
            output[array * m_users.size() + index] = static_cast<float>(values[array]);
        }
    }
    return output + kArrayCount * m_users.size();
}

} // namespace slicecosim
