#pragma once

#include <array>
#include <cstdint>

namespace slicecosim
{

struct FiveQi
{
    uint32_t value;
    uint32_t priority;
    double delayBudgetMs;
    double errorRate;
    bool guaranteedRate;
    double coreDelayMs; ///< the part of the budget between the UPF and the RAN
};

/// TS 23.501 table 5.7.4-1, with its notes 4 to 7 and 13.
constexpr std::array<FiveQi, 31> kFiveQis{
    {{1, 20, 100, 1e-2, true, 20},  {2, 40, 150, 1e-3, true, 20},   {3, 30, 50, 1e-3, true, 20},
     {4, 50, 300, 1e-6, true, 20},  {5, 10, 100, 1e-6, false, 20},  {6, 60, 300, 1e-6, false, 20},
     {7, 70, 100, 1e-3, false, 20}, {8, 80, 300, 1e-6, false, 20},  {9, 90, 300, 1e-6, false, 20},
     {65, 7, 75, 1e-2, true, 10},   {66, 20, 100, 1e-2, true, 20},  {67, 15, 100, 1e-3, true, 20},
     {69, 5, 60, 1e-6, false, 10},  {70, 55, 200, 1e-6, false, 10}, {71, 56, 150, 1e-6, true, 20},
     {72, 56, 300, 1e-4, true, 20}, {73, 56, 300, 1e-8, true, 20},  {74, 56, 500, 1e-8, true, 20},
     {75, 25, 50, 1e-2, true, 20},  {76, 56, 500, 1e-4, true, 20},  {79, 65, 50, 1e-2, false, 20},
     {80, 68, 10, 1e-6, false, 2},  {82, 19, 10, 1e-4, true, 1},    {83, 22, 10, 1e-4, true, 1},
     {84, 24, 30, 1e-5, true, 5},   {85, 21, 5, 1e-5, true, 2},     {86, 18, 5, 1e-4, true, 2},
     {87, 25, 5, 1e-3, true, 1},    {88, 25, 10, 1e-3, true, 1},    {89, 25, 15, 1e-4, true, 1},
     {90, 25, 20, 1e-4, true, 1}}};

/// Returns null if `value` is not a standardized 5QI.
constexpr const FiveQi* FindFiveQi(uint32_t value)
{
    for (const FiveQi& row : kFiveQis)
    {
        if (row.value == value)
        {
            return &row;
        }
    }
    return nullptr;
}

} // namespace slicecosim
