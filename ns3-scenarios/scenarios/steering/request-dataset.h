#pragma once

#include "core/settings.h"
#include "traffic/traffic-settings.h"

namespace slicecosim
{

/// Labelled requests. The first 70% of the rows are for training, and the others are held out.
class RequestDataset
{
  public:
    /// Each row holds the features, then the class, then the group. `rows.names` are the class
    /// names.
    RequestDataset(InputTable rows, bool drawsHeldOutRows);

    const std::vector<std::string>& GetClassNames() const;
    size_t GetFeatureCount() const;
    std::vector<std::string> GetFeatureNames() const;
    /// Draws a row of the class from the selected split.
    uint32_t DrawRow(uint32_t classIndex, FastRandom random) const;
    void WriteFeatures(uint32_t row, float* features) const;
    /// Adds the constant `training_rows`, and `held_out_rows` if `includeHeldOutRows`.
    void PublishRows(std::map<std::string, std::vector<double>>& constants,
                     bool includeHeldOutRows) const;

  private:
    InputTable m_rows;
    size_t m_trainingRows;
    std::vector<std::vector<uint32_t>> m_drawableRows; ///< by class
};

/// The classes of the generated rows.
const std::vector<std::string>& GetStandardClassNames();

/// Synthetic requests from twelve use cases, whose 5QIs, rates and devices overlap.
InputTable GenerateRequests(uint32_t rows);

/// The traffic of a connection of one class.
struct ClassTraffic
{
    TrafficPair traffic;
    std::array<double, 2> rateBps; ///< by Direction
};

/// Returns the generator of the connections that are drawn from `row`.
inline FastRandom CreateRowRandom(uint32_t row)
{
    return FastRandom(1).Fork(row);
}

/// Rows of a connection's first packets: bytes, 1 for the uplink, and seconds since the last one.
InputTable GenerateFirstPackets(const std::vector<ClassTraffic>& classes,
                                uint32_t packets,
                                uint32_t rows);

} // namespace slicecosim
