#include "ran/channel/fading.h"

#include <array>
#include <complex>
#include <vector>

namespace slicecosim
{
namespace
{

constexpr uint32_t kSampleBits = 13;
constexpr uint32_t kSamples = 1 << kSampleBits;
constexpr uint32_t kSamplesPerWavelength = 32;
constexpr uint32_t kSegmentSamples = 1024;
constexpr uint32_t kLanes = 4;
constexpr double kCoherenceWavelengths = 0.38; // the first zero of Clarke's autocorrelation

using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));

/// The complex field of kLanes independent branches.
struct alignas(32) FieldSample
{
    Lanes real;
    Lanes imaginary;
};

/// Sums of plane waves with evenly spread angles of arrival. Each wave has an integer number of
/// cycles, so the trace is periodic.
std::vector<FieldSample> GenerateTrace()
{
    constexpr uint32_t kWaves = 64;
    constexpr double kWavelengths = static_cast<double>(kSamples) / kSamplesPerWavelength;
    std::vector<std::complex<float>> circle(kSamples);
    for (uint32_t sample = 0; sample < kSamples; ++sample)
    {
        circle[sample] = std::polar(1.0F, static_cast<float>(2 * M_PI * sample / kSamples));
    }
    FastRandom random;
    std::vector<FieldSample> trace(kSamples + 1);
    for (uint32_t lane = 0; lane < kLanes; ++lane)
    {
        std::vector<std::complex<float>> field(kSamples);
        for (uint32_t wave = 0; wave < kWaves; ++wave)
        {
            const double direction = M_PI * (wave + random.Uniform()) / kWaves;
            const auto cycles =
                static_cast<uint32_t>(std::lround(kWavelengths * std::cos(direction)));
            uint32_t phase = random.UniformInteger(kSamples);
            for (std::complex<float>& value : field)
            {
                value += circle[phase % kSamples];
                phase += cycles;
            }
        }
        float energy = 0;
        for (const std::complex<float>& value : field)
        {
            energy += std::norm(value);
        }
        for (uint32_t sample = 0; sample <= kSamples; ++sample)
        {
            const std::complex<float> value =
                field[sample % kSamples] * std::sqrt(kSamples / energy);
            trace[sample].real[lane] = value.real();
            trace[sample].imaginary[lane] = value.imag();
        }
    }
    return trace;
}

// Generated at start-up, so that every forked episode inherits it.
const std::vector<FieldSample> kTrace = GenerateTrace();

/// Returns a pseudorandom offset into the trace.
uint32_t HashOffset(uint32_t key)
{
    key *= 0x9e3779b1;
    return (key ^ (key >> 15)) * 0x85ebca77 >> (32 - kSampleBits);
}

} // namespace

Fading::Fading(uint32_t branchCount, FastRandom random)
    : m_branchCount(branchCount),
      m_key(random.UniformInteger(UINT32_MAX))
{
}

/// Each segment cross-fades from one random part of the shared trace to the next at constant power,
/// so the process does not repeat. Interpolating the field instead of the power keeps deep fades.
[[gnu::always_inline]] inline auto Fading::ComputeField(uint32_t key,
                                                        double wavelengths,
                                                        uint32_t branch)
{
    const double position = wavelengths * kSamplesPerWavelength;
    const auto sampleIndex = static_cast<int64_t>(position);
    const auto fraction = static_cast<float>(position - static_cast<double>(sampleIndex));
    const uint32_t sample = static_cast<uint32_t>(sampleIndex) + key;
    const float progress =
        (static_cast<float>(sample % kSegmentSamples) + fraction) / kSegmentSamples;
    const std::array<float, 2> weights{std::sqrt(1 - progress), std::sqrt(progress)};
    FieldSample field{};
    for (uint32_t part = 0; part < 2; ++part)
    {
        const uint32_t segment = (sample + part * kSegmentSamples) / kSegmentSamples;
        const FieldSample* pair =
            &kTrace[(sample + HashOffset(key + branch * 0x61c88647 + segment)) % kSamples];
        const float after = weights[part] * fraction;
        const float before = weights[part] - after;
        field.real += before * pair[0].real + after * pair[1].real;
        field.imaginary += before * pair[0].imaginary + after * pair[1].imaginary;
    }
    return field;
}

float Fading::GetGain(double wavelengths, uint32_t channel) const
{
    if (m_branchCount == 0)
    {
        return 1;
    }
    Lanes power{};
    for (uint32_t branch = 0; branch < m_branchCount; branch += kLanes)
    {
        FieldSample field = ComputeField(m_key, wavelengths, channel * kMaxBranches + branch);
        if (wavelengths < m_redrawnAt + kCoherenceWavelengths)
        {
            const FieldSample old =
                ComputeField(m_previousKey, wavelengths, channel * kMaxBranches + branch);
            const auto angle = static_cast<float>(
                M_PI / 2 * std::max(0.0, wavelengths - m_redrawnAt) / kCoherenceWavelengths);
            field.real = std::cos(angle) * old.real + std::sin(angle) * field.real;
            field.imaginary = std::cos(angle) * old.imaginary + std::sin(angle) * field.imaginary;
        }
        const Lanes lanePower = field.real * field.real + field.imaginary * field.imaginary;
        power +=
            Lanes{0, 1, 2, 3} < static_cast<float>(m_branchCount - branch) ? lanePower : Lanes{};
    }
    return (power[0] + power[1] + power[2] + power[3]) / static_cast<float>(m_branchCount);
}

/// Within a transition, the process with the smaller weight is the one that is replaced.
void Fading::Redraw(double wavelengths, FastRandom& random)
{
    if (wavelengths >= m_redrawnAt + kCoherenceWavelengths / 2)
    {
        m_previousKey = m_key;
        m_redrawnAt = wavelengths;
    }
    m_key = random.UniformInteger(UINT32_MAX);
}

} // namespace slicecosim
