#include "bridge/space.h"

#include <gtest/gtest.h>

namespace slicecosim
{
namespace
{

TEST(Space, DictChecksEachPartByItsKind)
{
    const Space space = Space::Dict({{"a", Space::Discrete(3)},
                                     {"b", Space::Box({1}, -1, 9)},
                                     {"c", Space::MultiDiscrete({2, 4})}});
    EXPECT_EQ(space.CountChoices(), 9U);
    EXPECT_TRUE(space.Contains(std::vector{2.0, 0.5, 1.0, 3.0}.data()));
    EXPECT_FALSE(space.Contains(std::vector{1.5, 0.5, 1.0, 3.0}.data()));
    EXPECT_FALSE(space.Contains(std::vector{2.0, 0.5, 1.0, 4.0}.data()));
    EXPECT_EQ(space.Flatten().kind, Space::Kind::Box);
    EXPECT_EQ(space.Flatten().parts.at(2).key, "c");
}

TEST(Space, RejectsWrongNameCountsAndInvalidParts)
{
    const Space part = Space::Discrete(2);
    EXPECT_THROW(part.WithNames({"a"}), std::invalid_argument);
    EXPECT_THROW(Space::Box({2, 3}, 0, 1).WithNames({"a", "b"}), std::invalid_argument);
    EXPECT_THROW(Space::MultiDiscrete({2, 3}).WithNames({"a", "b"}), std::invalid_argument);
    EXPECT_THROW(Space::Dict({{"a", part}, {"a", part}}), std::invalid_argument);
    EXPECT_THROW(Space::Dict({{"a", Space::Dict({{"b", part}})}}), std::invalid_argument);
}

} // namespace
} // namespace slicecosim
