#include "core/settings.h"

#include <gtest/gtest.h>

namespace slicecosim
{
namespace
{

std::vector<double> ParseNumbers(const std::string& text)
{
    return Settings(SettingTexts{{"key", text}}).Numbers("key", "", {-9, 9}, "", "");
}

TEST(Settings, ListAcceptsSpacesAndBalancedBrackets)
{
    for (const char* text : {"1,2,3,4", " 1, 2 ,3,4", "[1, 2, 3, 4]", "[[1,2], [3,4]]"})
    {
        EXPECT_EQ(ParseNumbers(text), (std::vector<double>{1, 2, 3, 4})) << text;
    }
    EXPECT_TRUE(ParseNumbers("").empty());
    EXPECT_TRUE(ParseNumbers("[]").empty());
}

TEST(Settings, ListRejectsEmptyItemsMissingCommasAndStrayBrackets)
{
    for (const char* text :
         {",", "1,", ",1", "1,,2", "1 2", "1;2", "[1,2", "1,2]", "1],[2", "1[2]", "[1,[]]"})
    {
        EXPECT_THROW(ParseNumbers(text), BadInput) << text;
    }
}

TEST(Settings, ScalarRejectsCommas)
{
    for (const char* text : {"2,5", "1,000", "[2]"})
    {
        Settings settings(SettingTexts{{"key", text}});
        EXPECT_THROW(settings.Number("key", 0, {0, 1e6}, "", ""), BadInput) << text;
        EXPECT_THROW(settings.Count("key", 0, {0, 1e6}, "", ""), BadInput) << text;
    }
}

TEST(Settings, RecordsSourcesAndUnknownKeys)
{
    Settings settings({{"preset", "small"}, {"user", "1"}, {"typo", "1"}});
    settings.DeclarePresets({{"small", "", {{"user", "2"}, {"bundled", "2"}, {"fixed", "2"}}}});
    settings.Imply({{"implied", "3"}});
    settings.Fix("fixed", "4", "");
    using Source = Setting::Source;
    for (const auto& [name, value, source] : {std::tuple{"user", 1, Source::User},
                                              {"bundled", 2, Source::Preset},
                                              {"implied", 3, Source::Default},
                                              {"fixed", 4, Source::Default}})
    {
        EXPECT_EQ(settings.Number(name, 0, {0, 9}, "", ""), value);
        EXPECT_EQ(settings.GetDeclarations().back().source, source) << name;
    }
    EXPECT_EQ(settings.FindUnknownKeys(), std::vector<std::string>{"typo"});
}

} // namespace
} // namespace slicecosim
