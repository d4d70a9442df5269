#pragma once

#include <cmath>

namespace slicecosim
{

inline double FromDb(double decibels)
{
    return std::exp(decibels * (M_LN10 / 10));
}

inline float ToDb(float ratio)
{
    constexpr float kDbPerOctave = 3.01029996F;
    return kDbPerOctave * std::log2(ratio); // several times faster than log10
}

} // namespace slicecosim
