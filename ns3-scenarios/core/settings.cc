#include "core/settings.h"

#include <ns3/log.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <set>
#include <strings.h>

NS_LOG_COMPONENT_DEFINE("SlicecosimSettings");

namespace slicecosim
{
namespace
{

std::string FormatRange(const char* kind, Range range)
{
    return std::string(kind) + " from " + FormatNumber(range.low) + " to " +
           FormatNumber(range.high);
}

double ParseNumber(const std::string& name,
                   const std::string& text,
                   Range range,
                   const std::string& allowed)
{
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const bool isFullyParsed = !text.empty() && end == text.c_str() + text.size();
    if (!isFullyParsed || !(value >= range.low && value <= range.high))
    {
        ThrowInvalidSetting(name, text, allowed);
    }
    return value;
}

std::string MatchChoice(const std::string& name,
                        const std::string& text,
                        const std::vector<std::string>& choices,
                        const std::string& allowed)
{
    const auto match = std::find_if(choices.begin(), choices.end(), [&](const auto& choice) {
        return strcasecmp(choice.c_str(), text.c_str()) == 0;
    });
    if (match == choices.end())
    {
        ThrowInvalidSetting(name, text, allowed);
    }
    return *match;
}

} // namespace

std::string FormatNumber(double value)
{
    std::array<char, 400> text{};
    const auto end =
        std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
    return {text.data(), end.ptr};
}

std::vector<std::string> ParseList(const std::string& name,
                                   const std::string& text,
                                   const std::string& allowed)
{
    std::vector<std::string> items;
    if (text.find_first_not_of(' ') == std::string::npos || text == "[]")
    {
        return items;
    }
    ptrdiff_t depth = 0;
    for (size_t start = 0; start <= text.size();)
    {
        const size_t end = std::min(text.find(',', start), text.size());
        const std::string field = text.substr(start, end - start);
        const size_t first = field.find_first_not_of(" [");
        const size_t last = field.find_last_not_of(" ]");
        depth += std::count(field.begin(), field.end(), '[') -
                 std::count(field.begin(), field.end(), ']');
        if (first == std::string::npos || last == std::string::npos || last < first ||
            field.find_first_of(" []", first) < last || depth < 0 ||
            (end == text.size() && depth > 0))
        {
            ThrowInvalidSetting(name, text, allowed);
        }
        items.push_back(field.substr(first, last + 1 - first));
        start = end + 1;
    }
    return items;
}

void ThrowInvalidSetting(const std::string& name,
                         const std::string& text,
                         const std::string& allowed)
{
    throw BadInput(name + "=" + text + ": must be " + allowed);
}

Settings::Settings(SettingTexts overrides, InputTables tables)
    : m_overrides(std::move(overrides)),
      m_tables(std::move(tables))
{
}

void Settings::DeclarePresets(std::vector<Preset> presets)
{
    m_presets = std::move(presets);
    std::vector<std::string> names{"default"};
    for (const Preset& preset : m_presets)
    {
        names.push_back(preset.name);
    }
    const std::string selected = Choice("preset", "default", names, "Named set of default values");
    for (const Preset& preset : m_presets)
    {
        if (preset.name == selected)
        {
            for (const auto& [name, value] : preset.values)
            {
                m_implied[name] = {value, Setting::Source::Preset};
            }
        }
    }
}

void Settings::Imply(const SettingTexts& values)
{
    for (const auto& [name, value] : values)
    {
        m_implied[name] = {value, Setting::Source::Default};
    }
}

void Settings::Fix(const std::string& name, const std::string& value, const std::string& condition)
{
    m_implied[name] = {value, Setting::Source::Default};
    const std::string text = ResolveText(name, value);
    char* end = nullptr;
    const double number = std::strtod(text.c_str(), &end);
    if (strcasecmp(text.c_str(), value.c_str()) != 0 &&
        (*end != 0 || FormatNumber(number) != value))
    {
        ThrowInvalidSetting(name, text, value + " " + condition);
    }
}

double Settings::Number(const std::string& name,
                        double defaultValue,
                        Range range,
                        const std::string& unit,
                        const std::string& help)
{
    const std::string allowed = FormatRange("a number", range);
    const double value =
        ParseNumber(name, ResolveText(name, FormatNumber(defaultValue)), range, allowed);
    Declare({name, unit, help, allowed, value});
    return value;
}

uint32_t Settings::Count(const std::string& name,
                         uint32_t defaultValue,
                         Range range,
                         const std::string& unit,
                         const std::string& help)
{
    const std::string allowed = FormatRange("an integer", range);
    const std::string text = ResolveText(name, std::to_string(defaultValue));
    const double value = ParseNumber(name, text, range, allowed);
    if (value != std::floor(value))
    {
        ThrowInvalidSetting(name, text, allowed);
    }
    Declare({name, unit, help, allowed, static_cast<int64_t>(value)});
    return static_cast<uint32_t>(value);
}

bool Settings::Flag(const std::string& name, bool defaultValue, const std::string& help)
{
    const std::string allowed = "true or false";
    const std::string text = ResolveText(name, defaultValue ? "true" : "false");
    const bool value = MatchChoice(name, text, {"true", "false"}, allowed) == "true";
    Declare({name, "", help, allowed, value});
    return value;
}

std::string Settings::Choice(const std::string& name,
                             const std::string& defaultValue,
                             const std::vector<std::string>& choices,
                             const std::string& help)
{
    std::string allowed = "one of";
    for (const std::string& choice : choices)
    {
        allowed += (&choice == choices.data() ? " " : ", ") + choice;
    }
    std::string value = MatchChoice(name, ResolveText(name, defaultValue), choices, allowed);
    Declare({name, "", help, allowed, value});
    return value;
}

std::vector<std::string> Settings::Choices(const std::string& name,
                                           const std::string& defaultValue,
                                           const std::vector<std::string>& choices,
                                           const std::string& help)
{
    std::string allowed;
    for (const std::string& choice : choices)
    {
        allowed += (allowed.empty() ? "a comma-separated list of any of " : ", ") + choice;
    }
    std::set<std::string> matches;
    for (const std::string& item : ParseList(name, ResolveText(name, defaultValue), allowed))
    {
        matches.insert(MatchChoice(name, item, choices, allowed));
    }
    std::vector<std::string> selected;
    std::string text;
    for (const std::string& choice : choices)
    {
        if (matches.count(choice) > 0)
        {
            selected.push_back(choice);
            text += (text.empty() ? "" : ",") + choice;
        }
    }
    Declare({name, "", help, allowed, text});
    return selected;
}

std::string Settings::Text(const std::string& name,
                           const std::string& defaultValue,
                           const std::string& allowed,
                           const std::string& help)
{
    std::string value = ResolveText(name, defaultValue);
    Declare({name, "", help, allowed, value});
    return value;
}

std::vector<double> Settings::Numbers(const std::string& name,
                                      const std::string& defaultValue,
                                      Range range,
                                      const std::string& unit,
                                      const std::string& help)
{
    const std::string allowed = FormatRange("numbers", range) + ", separated by commas";
    const std::string text = ResolveText(name, defaultValue);
    std::vector<double> values;
    for (const std::string& part : ParseList(name, text, allowed))
    {
        values.push_back(ParseNumber(name, part, range, allowed));
    }
    Declare({name, unit, help, allowed, text});
    return values;
}

const InputTable* Settings::File(const std::string& name,
                                 const std::string& reader,
                                 const std::string& allowed,
                                 const std::string& help)
{
    if (Text(name, "", allowed, help).empty())
    {
        return nullptr;
    }
    for (auto option = m_overrides.upper_bound(name + ".");
         option != m_overrides.end() && option->first.rfind(name + ".", 0) == 0; ++option)
    {
        Text(option->first, "", "see docs/data.md", "Option of the reader of " + name);
    }
    if (m_tables.count(name) == 0)
    {
        throw TableRequest(name, reader);
    }
    if (m_tables.at(name).GetRowCount() == 0)
    {
        throw BadInput(name + ": holds no rows");
    }
    return &m_tables.at(name);
}

const std::vector<Setting>& Settings::GetDeclarations() const
{
    return m_declared;
}

const std::vector<Preset>& Settings::GetPresets() const
{
    return m_presets;
}

std::vector<std::string> Settings::FindUnknownKeys() const
{
    SettingTexts unknown = m_overrides;
    for (const Setting& setting : m_declared)
    {
        unknown.erase(setting.name);
    }
    std::vector<std::string> keys;
    std::transform(unknown.begin(), unknown.end(), std::back_inserter(keys),
                   [](const auto& entry) { return entry.first; });
    return keys;
}

void Settings::Declare(Setting setting)
{
    if (m_overrides.count(setting.name) > 0)
    {
        setting.source = Setting::Source::User;
    }
    else if (const auto implied = m_implied.find(setting.name); implied != m_implied.end())
    {
        setting.source = implied->second.source;
    }
    NS_LOG_DEBUG("declared " << setting.name << "=" << ResolveText(setting.name, "(default)"));
    m_declared.push_back(std::move(setting));
}

std::string Settings::ResolveText(const std::string& name, const std::string& defaultValue) const
{
    if (const auto found = m_overrides.find(name); found != m_overrides.end())
    {
        return found->second;
    }
    const auto implied = m_implied.find(name);
    return implied != m_implied.end() ? implied->second.text : defaultValue;
}

} // namespace slicecosim
