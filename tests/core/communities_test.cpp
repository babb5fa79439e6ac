#include "core/graph/communities.h"

#include <gtest/gtest.h>

#include "tests/core/tiny_models.h"

namespace influence::tests {
namespace {

TEST(CommunityMemo, AnswersForEachGraphEvenOneWithoutEdges) {
  CommunityMemo memo;
  for (const Model& model : {make_model(3, {}), make_model(5, {}), make_model(4, {{0, 1, 1}, {2, 3, 1}})}) {
    const Vec<uint32_t> expected = find_communities(model.graph)[0].of_node;
    ASSERT_EQ(expected.size(), model.graph.node_count());
    EXPECT_EQ(memo.of(model.graph)[0].of_node, expected);
  }
}

}  // namespace
}  // namespace influence::tests
