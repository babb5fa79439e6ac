#include "extension/input/network_sources.h"

#include <cmath>

namespace influence::pg {
namespace {

enum EdgeColumn : uint8_t { kSource, kTarget, kWeight, kBoost };

std::vector<Column> edge_columns(bool with_weights) {
  std::vector<Column> columns{{"source", ValueKind::kId, true, "followee"},
                              {"target", ValueKind::kId, true, "follower"}};
  if (with_weights) {
    columns.insert(columns.end(), {{"weight", ValueKind::kNumber, false}, {"boost", ValueKind::kNumber, false}});
  }
  return columns;
}

}  // namespace

EdgeSource::EdgeSource(const Call& call, bool with_weights)
    : RowSource(call, "edges", edge_columns(with_weights)), has_weights_(with_weights && has(kWeight)) {
  if (with_weights && has(kBoost) && !has_weights_) {
    throw Error(Fault::kMissingColumn, "edges has a column \"boost\" but no column \"weight\"",
                "Add the weight at no match, for example 0 AS weight.");
  }
}

void EdgeSource::read_into(NetworkBuilder& builder) const {
  read([&](Row row) {
    std::optional<EdgeWeight> weight;
    if (has_weights_) weight = {row[kWeight].number.value_or(NAN), row[kBoost].number.value_or(0)};
    builder.add_edge(row[kSource].id, row[kTarget].id, weight);
  });
}

}  // namespace influence::pg
