#pragma once

#include <limits>

namespace slicecosim
{

/// A closed interval.
struct Range
{
    double low;
    double high;
};

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Range kUnbounded{-kInfinity, kInfinity};
constexpr Range kNonNegative{0, kInfinity};
constexpr Range kUnitInterval{0, 1};

} // namespace slicecosim
