#include "core/graph/pairs.h"

#include <gtest/gtest.h>

#include <map>

#include "core/base/random.h"

namespace influence {
namespace {

TEST(Pairs, GroupAsAMapDoesAcrossBlocksAndTasks) {
  for (const auto& [keys, rows] : {std::pair(1U, 0U), {5U, 40U}, {4096U, 9000U}, {10000U, 600000U}}) {
    Random random(keys);
    Vec<uint32_t> reversed(keys);
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    BlockList<Pair> pairs;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> first_rows;
    for (uint32_t row = 0; row < rows; ++row) {
      pairs.push_back({random.below(1 + random.below(keys)), random.below(std::min(keys, 50U))});
      first_rows.try_emplace({reversed[pairs[row].key], reversed[pairs[row].value]}, row);
    }
    size_t reported = 0;
    const GroupedPairs plain = group_pairs(pairs, reversed, reversed);
    const GroupedPairs with_rows = group_pairs(pairs, reversed, reversed, [&](uint32_t first, uint32_t again) {
      reported += first == first_rows.at({reversed[pairs[again].key], reversed[pairs[again].value]}) ? 1 : 0;
    });
    ASSERT_EQ(plain.lists.count(), keys);
    EXPECT_EQ(plain.lists.offsets, with_rows.lists.offsets);
    EXPECT_EQ(plain.lists.values, with_rows.lists.values);
    EXPECT_EQ(plain.repeats, rows - first_rows.size());
    EXPECT_EQ(reported, plain.repeats);
    ASSERT_EQ(plain.lists.values.size(), first_rows.size());
    uint32_t place = 0;
    for (const auto& [pair, row] : first_rows) {
      ASSERT_TRUE(plain.lists.begin(pair.first) <= place && place < plain.lists.end(pair.first));
      ASSERT_EQ(plain.lists.values[place], pair.second);
      ASSERT_EQ(with_rows.rows[place++], row);
    }
  }
}

}  // namespace
}  // namespace influence
