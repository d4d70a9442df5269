#include "ran/channel/wrap-around.h"

#include <cmath>
#include <set>

namespace slicecosim
{
namespace
{

/// A point of the hexagonal lattice, in the basis at 30 and 90 degrees.
struct LatticePoint
{
    int64_t i;
    int64_t j;

    /// Returns twice the dot product, which is an integer.
    int64_t ComputeDoubleDot(LatticePoint other) const
    {
        return 2 * (i * other.i + j * other.j) + i * other.j + j * other.i;
    }

    int64_t ComputeDoubleNorm() const
    {
        return ComputeDoubleDot(*this);
    }

    ns3::Vector ToPosition(double spacingM) const
    {
        return {spacingM * std::sqrt(0.75) * static_cast<double>(i),
                spacingM * static_cast<double>(i + 2 * j) / 2, 0};
    }
};

/// Lagrange's reduction: returns the shortest basis of the lattice that `a` and `b` span.
std::array<LatticePoint, 2> ReduceBasis(LatticePoint a, LatticePoint b)
{
    do
    {
        std::swap(a, b);
        const int64_t multiple = std::llround(static_cast<double>(a.ComputeDoubleDot(b)) /
                                              static_cast<double>(a.ComputeDoubleNorm()));
        b = {b.i - multiple * a.i, b.j - multiple * a.j};
    } while (b.ComputeDoubleNorm() < a.ComputeDoubleNorm());
    return {a, b};
}

/// Of the sublattices with `siteCount` sites per period, returns that with the most distant images.
std::array<LatticePoint, 2> FindPeriods(int64_t siteCount)
{
    std::array<LatticePoint, 2> best{};
    for (int64_t rows = 1; rows <= siteCount; ++rows)
    {
        for (int64_t shift = 0; siteCount % rows == 0 && shift < siteCount / rows; ++shift)
        {
            const auto periods = ReduceBasis({siteCount / rows, 0}, {shift, rows});
            best = periods[0].ComputeDoubleNorm() > best[0].ComputeDoubleNorm() ? periods : best;
        }
    }
    return best;
}

} // namespace

WrapAround::WrapAround(const ns3::Vector& first, const ns3::Vector& second)
    : m_periods({first, second})
{
}

ns3::Vector WrapAround::ComputeOffset(const ns3::Vector& origin, const ns3::Vector& position) const
{
    const ns3::Vector direct(position.x - origin.x, position.y - origin.y, 0);
    if (!m_periods)
    {
        return direct;
    }
    const auto& [a, b] = *m_periods;
    const double area = a.x * b.y - a.y * b.x;
    const double floorA = std::floor((direct.x * b.y - direct.y * b.x) / area);
    const double floorB = std::floor((a.x * direct.y - a.y * direct.x) / area);
    const auto square = [](const ns3::Vector& v) { return v.x * v.x + v.y * v.y; };
    ns3::Vector best = direct;
    for (const double i : {floorA, floorA + 1})
    {
        for (const double j : {floorB, floorB + 1})
        {
            const ns3::Vector offset(direct.x - i * a.x - j * b.x, direct.y - i * a.y - j * b.y, 0);
            best = square(offset) < square(best) ? offset : best;
        }
    }
    return best;
}

HexagonalGrid GenerateHexagonalGrid(uint32_t siteCount, double spacingM, bool wrapsAround)
{
    constexpr std::array<LatticePoint, 6> kSteps{
        {{1, 0}, {0, 1}, {-1, 1}, {-1, 0}, {0, -1}, {1, -1}}};
    const auto [a, b] = FindPeriods(siteCount);
    HexagonalGrid grid{{ns3::Vector()}, {}};
    if (wrapsAround)
    {
        grid.wrapAround = {a.ToPosition(spacingM), b.ToPosition(spacingM)};
    }
    const auto wrap = [count = int64_t{siteCount}](int64_t value) {
        return (value % count + count) % count;
    };
    std::set<std::pair<int64_t, int64_t>> residues{{0, 0}}; // equal for a site and its images
    for (int64_t ring = 1; grid.sites.size() < siteCount; ++ring)
    {
        for (int64_t index = 0; index < 6 * ring && grid.sites.size() < siteCount; ++index)
        {
            const LatticePoint corner = kSteps.at(index / ring);
            const LatticePoint edge = kSteps.at((index / ring + 2) % 6);
            const LatticePoint site{ring * corner.i + index % ring * edge.i,
                                    ring * corner.j + index % ring * edge.j};
            if (!wrapsAround ||
                residues
                    .emplace(wrap(site.i * a.j - site.j * a.i), wrap(site.i * b.j - site.j * b.i))
                    .second)
            {
                grid.sites.push_back(site.ToPosition(spacingM));
            }
        }
    }
    return grid;
}

} // namespace slicecosim
