#include "bridge/space.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <stdexcept>

namespace slicecosim
{

Space Space::Box(std::vector<uint64_t> shape, float low, float high)
{
    const size_t size = std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies());
    return {Kind::Box, std::move(shape), std::vector(size, low), std::vector(size, high)};
}

Space Space::Box(std::vector<float> low, std::vector<float> high)
{
    return {Kind::Box, {low.size()}, std::move(low), std::move(high)};
}

Space Space::Discrete(uint32_t choiceCount)
{
    return {Kind::Discrete, {}, {0}, {static_cast<float>(choiceCount - 1)}};
}

Space Space::MultiDiscrete(const std::vector<uint32_t>& choiceCounts)
{
    Space space{
        Kind::MultiDiscrete, {choiceCounts.size()}, std::vector(choiceCounts.size(), 0.0F), {}};
    for (const uint32_t count : choiceCounts)
    {
        space.high.push_back(static_cast<float>(count - 1));
    }
    return space;
}

Space Space::Dict(const std::vector<std::pair<std::string, Space>>& parts)
{
    if (parts.empty())
    {
        throw std::invalid_argument("Space::Dict needs at least one part");
    }
    Space space{Kind::Dict, {}, {}, {}};
    std::set<std::string> keys;
    for (const auto& [key, part] : parts)
    {
        if (part.kind == Kind::Dict || !keys.insert(key).second)
        {
            throw std::invalid_argument("Space::Dict: part '" + key +
                                        "' must have a unique key and must not be a Dict");
        }
        space.low.insert(space.low.end(), part.low.begin(), part.low.end());
        space.high.insert(space.high.end(), part.high.begin(), part.high.end());
        space.parts.emplace_back(part).key = key;
    }
    space.shape = {space.Size()};
    return space;
}

Space Space::WithNames(std::vector<std::string> newNames) const
{
    const size_t count = newNames.size();
    const bool matches = kind == Kind::Box ? count == (shape.empty() ? 1 : shape.back())
                                           : std::all_of(high.begin(), high.end(), [&](float last) {
                                                 return static_cast<size_t>(last) + 1 == count;
                                             });
    if (kind == Kind::Dict || !matches)
    {
        throw std::invalid_argument("Space::WithNames got " + std::to_string(count) +
                                    " names; expected one for each element along the last axis of "
                                    "a Box, or for each choice of a Discrete or MultiDiscrete");
    }
    Space space = *this;
    space.names = std::move(newNames);
    return space;
}

Space Space::Flatten() const
{
    const bool hasBox =
        kind == Kind::Box || std::any_of(parts.begin(), parts.end(),
                                         [](const Space& part) { return part.kind == Kind::Box; });
    return {hasBox ? Kind::Box : Kind::MultiDiscrete, {Size()}, low, high, {}, parts};
}

size_t Space::Size() const
{
    return low.size();
}

size_t Space::CountChoices() const
{
    if (kind == Kind::Dict)
    {
        return std::accumulate(
            parts.begin(), parts.end(), size_t{0},
            [](size_t sum, const Space& part) { return sum + part.CountChoices(); });
    }
    return kind == Kind::Box
               ? 0
               : Size() + static_cast<size_t>(std::accumulate(high.begin(), high.end(), 0.0));
}

bool Space::Contains(const double* elements) const
{
    if (kind == Kind::Dict)
    {
        return std::all_of(parts.begin(), parts.end(), [&](const Space& part) {
            return part.Contains(std::exchange(elements, elements + part.Size()));
        });
    }
    for (size_t index = 0; index < Size(); ++index)
    {
        const double element = elements[index];
        const bool within = element >= low[index] && element <= high[index];
        if (!within || (kind != Kind::Box && element != std::floor(element)))
        {
            return false;
        }
    }
    return true;
}

} // namespace slicecosim
