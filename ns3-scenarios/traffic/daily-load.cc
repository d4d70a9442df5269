#include "traffic/daily-load.h"

namespace slicecosim
{
namespace
{

/// A periodic Gaussian that is 1 at `peak`. All arguments are in days.
double EvaluateGaussianPeak(double time, double peak, double width)
{
    const double distance = std::remainder(time - peak, 1.0) / width;
    return std::exp(-distance * distance / 2);
}

template <typename Shape>
DayModel GenerateNoisyDay(Shape shape, double deviation, uint32_t period, FastRandom random)
{
    DayModel model{{}, deviation, period, random};
    for (uint32_t minute = 0; minute < kMinutesPerDay; ++minute)
    {
        model.shape[minute] = static_cast<float>(shape(1.0 * minute / kMinutesPerDay));
    }
    return model;
}

} // namespace

DailyLoad DayModel::Draw() const
{
    FastRandom generator = random;
    const auto draw = [&] { return deviation > 0 ? std::exp(deviation * generator.Normal(3)) : 1; };
    DailyLoad day{};
    double before = 0;
    double after = draw();
    for (uint32_t minute = 0; minute < kMinutesPerDay; ++minute)
    {
        if (minute % period == 0)
        {
            before = after;
            after = draw();
        }
        const double noise = before + (after - before) * (minute % period) / period;
        day[minute] = static_cast<float>(std::min(shape[minute] * noise, maxLoad));
    }
    return day;
}

void DayModel::Redraw(DailyLoad& day, uint32_t minute) const
{
    const DailyLoad redrawn = Draw();
    for (uint32_t later = minute; later < kMinutesPerDay; ++later)
    {
        const auto weight = static_cast<float>(std::min(1.0, (later - minute + 1.0) / period));
        day[later] += weight * (redrawn[later] - day[later]);
    }
}

DayModel GenerateComplementaryDay(const TenantProfile& tenant, FastRandom random)
{
    const double peak = 0.4 + 1.0 * tenant.index / tenant.tenantCount;
    const auto shape = [&](double time) {
        return tenant.guarantee * (0.85 + 0.4 * std::cos(2 * M_PI * (time - peak)));
    };
    return GenerateNoisyDay(shape, 0.02, 15, random);
}

DayModel GenerateOverloadedDay(const TenantProfile& tenant, FastRandom random)
{
    const double peak = 0.55 + 0.25 * tenant.index / tenant.tenantCount;
    const auto shape = [&](double time) {
        return tenant.guarantee * (0.35 + 0.95 * EvaluateGaussianPeak(time, peak, 0.17));
    };
    return GenerateNoisyDay(shape, 0.02, 15, random);
}

DayModel GenerateVariedDay(const TenantProfile& tenant, FastRandom random)
{
    const double floor = 0.02 + 0.8 * random.Uniform() * random.Uniform();
    std::array<std::array<double, 3>, 3> peaks{};
    for (auto& [height, peak, width] : peaks)
    {
        height = 0.9 * random.Uniform();
        peak = random.Uniform();
        width = 0.02 + 0.2 * random.Uniform();
    }
    const auto shape = [&](double time) {
        double load = floor;
        for (const auto& [height, peak, width] : peaks)
        {
            load += height * EvaluateGaussianPeak(time, peak, width);
        }
        return tenant.guarantee * load;
    };
    constexpr std::array<uint32_t, 6> kPeriods{1, 2, 2, 5, 15, 60};
    const uint32_t period = kPeriods.at(random.UniformInteger(kPeriods.size()));
    const double noiseLevel = random.Uniform();
    return GenerateNoisyDay(shape, 0.3 * noiseLevel * noiseLevel, period, random);
}

} // namespace slicecosim
