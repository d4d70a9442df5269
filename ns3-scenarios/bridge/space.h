#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace slicecosim
{

/// A Gymnasium space, as inclusive bounds on each element. Observations and actions are flat,
/// row-major arrays of Size() elements.
struct Space
{
    enum class Kind
    {
        Box,
        Discrete,
        MultiDiscrete,
        Dict
    };

    /// A Box of `shape` whose elements all lie in [`low`, `high`].
    static Space Box(std::vector<uint64_t> shape, float low, float high);
    /// A one-dimensional Box with bounds for each element.
    static Space Box(std::vector<float> low, std::vector<float> high);
    /// One integer from 0 to `choiceCount` - 1.
    static Space Discrete(uint32_t choiceCount);
    /// One integer for each entry of `choiceCounts`.
    static Space MultiDiscrete(const std::vector<uint32_t>& choiceCounts);
    /// The elements of `parts`, flattened and concatenated in order.
    /// \throws std::invalid_argument if `parts` is empty, repeats a key or contains a Dict.
    static Space Dict(const std::vector<std::pair<std::string, Space>>& parts);

    /// Returns a copy that names the elements along the last axis of a Box, the choices of a
    /// Discrete, or the choices that all elements of a MultiDiscrete share.
    /// \throws std::invalid_argument if the number of names differs, or for a Dict.
    Space WithNames(std::vector<std::string> newNames) const;
    /// Returns a one-dimensional space that keeps `parts`: a MultiDiscrete if every element is
    /// discrete, otherwise a Box.
    Space Flatten() const;

    /// The number of elements.
    size_t Size() const;
    /// The length of an action mask: the total number of choices of the discrete elements.
    size_t CountChoices() const;
    /// Whether Size() `elements` lie within the bounds, and the discrete ones are integers.
    bool Contains(const double* elements) const;

    Kind kind = Kind::Box;
    std::vector<uint64_t> shape;
    std::vector<float> low;
    std::vector<float> high;
    std::vector<std::string> names = {};
    std::vector<Space> parts = {};
    std::string key = {}; ///< of a part
};

} // namespace slicecosim
