#include "ran/deployment-summary.h"

namespace slicecosim
{

void SummarizeDeployment(const Ran& ran, Summary& summary)
{
    const NetworkSpec& network = ran.GetNetwork();
    const Deployment& deployment = ran.GetDeployment();
    const auto addArray = [&](const std::string& name, size_t count, auto getValue) {
        std::vector<double>& values = summary.arrays[name];
        for (uint32_t index = 0; index < count; ++index)
        {
            values.push_back(getValue(index));
        }
    };
    const auto addCells = [&](const std::string& name, auto getValue) {
        addArray("cell_" + name, network.cells.size(),
                 [&](uint32_t cell) { return getValue(network.cells[cell]); });
    };
    addCells("x", [](const CellSpec& cell) { return cell.position.x; });
    addCells("y", [](const CellSpec& cell) { return cell.position.y; });
    addCells("is_small", [](const CellSpec& cell) { return cell.tier == Tier::Small ? 1 : 0; });
    addCells("azimuth_deg",
             [](const CellSpec& cell) { return cell.antenna.azimuthDeg.value_or(NAN); });

    const auto addUsers = [&](const std::string& name, auto getValue) {
        addArray("user_" + name, network.users.size(), getValue);
    };
    const auto computeOffset = [&](uint32_t user) {
        return network.wrapAround.ComputeOffset(
            network.cells[deployment.GetServingCell(user)].position, deployment.GetPosition(user));
    };
    addUsers("x", [&](uint32_t user) { return deployment.GetPosition(user).x; });
    addUsers("y", [&](uint32_t user) { return deployment.GetPosition(user).y; });
    addUsers("offset_x", [&](uint32_t user) { return computeOffset(user).x; });
    addUsers("offset_y", [&](uint32_t user) { return computeOffset(user).y; });
    addUsers("slice", [&](uint32_t user) { return network.users[user].slice; });
    addUsers("cell", [&](uint32_t user) { return deployment.GetServingCell(user); });
    addUsers("coupling_gain_db", [&](uint32_t user) {
        return 10 * std::log10(1.0 * deployment.GetGain(user, deployment.GetServingCell(user)));
    });
    addUsers("geometry_sinr_db",
             [&](uint32_t user) { return 10 * std::log10(deployment.ComputeGeometrySinr(user)); });

    for (const std::vector<ns3::Vector2D>& path : deployment.GetPaths())
    {
        // NaN separates two users' paths.
        const size_t count = path.empty() ? 0 : path.size() + 1;
        addArray("path_x", count,
                 [&](uint32_t index) { return index < path.size() ? path[index].x : NAN; });
        addArray("path_y", count,
                 [&](uint32_t index) { return index < path.size() ? path[index].y : NAN; });
    }

    const RanStats& stats = ran.GetStats();
    const double seconds = ToSeconds(NowNs() - stats.warmupEnd);
    addUsers("throughput_mbps", [&](uint32_t user) {
        return 1e-6 * (stats.deliveredBits[user] - stats.warmupBits[user]) / seconds;
    });
    addUsers("deadline_miss", [&](uint32_t user) {
        return static_cast<double>(stats.users[user].missedPackets) /
               static_cast<double>(stats.users[user].resolvedPackets);
    });
}

} // namespace slicecosim
