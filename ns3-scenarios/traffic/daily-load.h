#pragma once

#include "core/random.h"

#include <array>

namespace slicecosim
{

constexpr uint32_t kMinutesPerDay = 1440;

/// One tenant's load in each minute, as a fraction of the network's capacity.
using DailyLoad = std::array<float, kMinutesPerDay>;

/// A day's shape times log-normal noise, which is drawn every `period` minutes and interpolated.
struct DayModel
{
    DailyLoad Draw() const;
    /// Draws the noise of `day` again from `minute` on, with a transition of one period.
    void Redraw(DailyLoad& day, uint32_t minute) const;

    DailyLoad shape{};
    double deviation = 0;
    uint32_t period = 1;
    FastRandom random{0};
    double maxLoad = INFINITY;
};

/// The tenant for which a daily load is generated.
struct TenantProfile
{
    double guarantee;
    uint32_t index;
    uint32_t tenantCount;
};

/// Each tenant exceeds its guarantee while others are below theirs.
DayModel GenerateComplementaryDay(const TenantProfile& tenant, FastRandom random);
/// The tenants' busy hours overlap, and together exceed the capacity.
DayModel GenerateOverloadedDay(const TenantProfile& tenant, FastRandom random);
/// A random level, shape and noise, for training.
DayModel GenerateVariedDay(const TenantProfile& tenant, FastRandom random);

} // namespace slicecosim
