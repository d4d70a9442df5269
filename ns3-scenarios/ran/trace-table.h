#pragma once

#include "core/bad-input.h"
#include "core/kpis.h"

namespace slicecosim
{

/// The rows of one of the traces that the key `trace` selects.
class TraceTable
{
  public:
    static constexpr size_t kMaxRows = 5'000'000;

    TraceTable(const char* name, std::initializer_list<const char*> columns)
        : m_name(name),
          m_columns(columns)
    {
    }

    void AddRow(std::initializer_list<double> row)
    {
        if (m_values.size() == kMaxRows * m_columns.size())
        {
            throw BadInput(std::string("trace=") + m_name + ": the episode has more than " +
                           std::to_string(kMaxRows) + " rows; lower steps");
        }
        m_values.insert(m_values.end(), row);
    }

    /// Adds an array `NAME.COLUMN` for each column.
    void Summarize(Summary& summary) const
    {
        for (size_t column = 0; column < m_columns.size(); ++column)
        {
            std::vector<double>& values =
                summary.arrays[std::string(m_name) + "." + m_columns[column]];
            for (size_t index = column; index < m_values.size(); index += m_columns.size())
            {
                values.push_back(m_values[index]);
            }
        }
    }

  private:
    const char* m_name;
    std::vector<const char*> m_columns;
    std::vector<double> m_values;
};

} // namespace slicecosim
