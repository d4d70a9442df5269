#pragma once

#include "core/bad-input.h"
#include "core/range.h"

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace slicecosim
{

using SettingTexts = std::map<std::string, std::string>;

struct Preset
{
    std::string name;
    std::string help;
    SettingTexts values;
};

struct Setting
{
    enum class Source
    {
        Default,
        Preset,
        User
    };

    std::string name;
    std::string unit;
    std::string help;
    std::string allowed;
    std::variant<double, int64_t, bool, std::string> value;
    Source source = Source::Default;
};

/// Rows of numbers that Python has read from a user's file.
struct InputTable
{
    size_t columnCount = 1;
    std::vector<double> values;
    std::vector<std::string> names = {};       ///< labels, such as the class names
    std::vector<std::string> columnNames = {}; ///< of the leading columns; empty if unknown

    size_t GetRowCount() const
    {
        return values.size() / columnCount;
    }

    double At(size_t row, size_t column) const
    {
        return values[row * columnCount + column];
    }
};

using InputTables = std::map<std::string, InputTable>;

/// Thrown to request that Python read the file that `key` names, and repeat the call with its
/// table.
struct TableRequest : std::runtime_error
{
    TableRequest(std::string name, std::string kind)
        : std::runtime_error(name + ": its file has not been read"),
          key(std::move(name)),
          reader(std::move(kind))
    {
    }

    std::string key;
    std::string reader;
};

/// Each of Number, Count, Flag, Choice, Text, Numbers and File declares the key `name` and returns
/// its value: the user's, else the preset's, else `defaultValue`. They throw BadInput for an
/// invalid value. `slicecosim show` prints `unit`, `help` and the allowed values.
class Settings
{
  public:
    explicit Settings(SettingTexts overrides = {}, InputTables tables = {});

    /// Declares the key `preset`. Call it before declaring the settings that `presets` change.
    void DeclarePresets(std::vector<Preset> presets);

    /// Replaces the defaults of keys that are not yet declared.
    void Imply(const SettingTexts& values);

    /// Sets the only valid value of the key `name`, which is not yet declared.
    /// \throws BadInput if the user set another value. The message ends with `condition`, such as
    /// "at fidelity=lte".
    void Fix(const std::string& name, const std::string& value, const std::string& condition);

    /// A real number within `range`.
    double Number(const std::string& name,
                  double defaultValue,
                  Range range,
                  const std::string& unit,
                  const std::string& help);
    /// An integer within `range`.
    uint32_t Count(const std::string& name,
                   uint32_t defaultValue,
                   Range range,
                   const std::string& unit,
                   const std::string& help);
    /// `true` or `false`.
    bool Flag(const std::string& name, bool defaultValue, const std::string& help);
    /// One of `choices`, matched case-insensitively.
    std::string Choice(const std::string& name,
                       const std::string& defaultValue,
                       const std::vector<std::string>& choices,
                       const std::string& help);
    /// A comma-separated subset of `choices`, matched case-insensitively. Returns it in the order
    /// of `choices`.
    std::vector<std::string> Choices(const std::string& name,
                                     const std::string& defaultValue,
                                     const std::vector<std::string>& choices,
                                     const std::string& help);
    /// Free text, which the caller validates. `allowed` describes the valid values.
    std::string Text(const std::string& name,
                     const std::string& defaultValue,
                     const std::string& allowed,
                     const std::string& help);
    /// A comma-separated list of numbers, each within `range`.
    std::vector<double> Numbers(const std::string& name,
                                const std::string& defaultValue,
                                Range range,
                                const std::string& unit,
                                const std::string& help);
    /// A file path. Returns the table that `reader` of `slicecosim.data` produces, or null if the
    /// value is empty. Keys that start with `name` and a dot are the reader's options.
    const InputTable* File(const std::string& name,
                           const std::string& reader,
                           const std::string& allowed,
                           const std::string& help);

    const std::vector<Setting>& GetDeclarations() const;
    const std::vector<Preset>& GetPresets() const;
    /// Returns the keys that the user set and that are not declared.
    std::vector<std::string> FindUnknownKeys() const;

  private:
    struct ImpliedValue
    {
        std::string text;
        Setting::Source source;
    };

    void Declare(Setting setting);
    std::string ResolveText(const std::string& name, const std::string& defaultValue) const;

    SettingTexts m_overrides;
    std::map<std::string, ImpliedValue> m_implied; ///< by the preset, Imply or Fix
    InputTables m_tables;
    std::vector<Setting> m_declared;
    std::vector<Preset> m_presets;
};

/// Returns the shortest decimal text that parses back to `value`.
std::string FormatNumber(double value);

/// Splits the value `text` of setting `name` at commas. Spaces and balanced brackets around items
/// are ignored, so `1,2` and `[[1, 2]]` are equal. Empty text is an empty list.
/// \throws BadInput, which quotes `allowed`, for an empty item, a missing comma or a stray bracket.
std::vector<std::string> ParseList(const std::string& name,
                                   const std::string& text,
                                   const std::string& allowed);

/// Throws BadInput with the message "NAME=TEXT: must be ALLOWED".
[[noreturn]] void ThrowInvalidSetting(const std::string& name,
                                      const std::string& text,
                                      const std::string& allowed);

} // namespace slicecosim
