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

enum InterestColumn : uint8_t { kInterestedNode, kInterest, kFirstFeatureNumber };

std::vector<Column> interest_columns(bool with_numbers) {
  std::vector<Column> columns{{"node"}, {"feature"}};
  if (with_numbers) {
    for (const FeatureNumber& column : kFeatureNumbers) columns.push_back({column.name, ValueKind::kNumber, false});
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

InterestSource::InterestSource(const Call& call, bool with_numbers)
    : RowSource(call, "node_features", interest_columns(with_numbers)) {}

void InterestSource::read_into(NetworkBuilder& builder) const {
  read([&](Row row) { builder.add_interest(row[kInterestedNode].id, row[kInterest].id); });
}

void InterestSource::read_into(NetworkBuilder& builder, FeatureNumbers& numbers) const {
  read([&](Row row) {
    const std::optional<Id>& feature = row[kInterest].id;
    bool gives_number = false;
    for (size_t column = 0; column < kFeatureNumbers.size(); ++column) {
      const std::optional<double>& number = row[kFirstFeatureNumber + column].number;
      if (!feature || !number) continue;
      numbers.add(column, builder.features(), *feature, *number);
      gives_number = true;
    }
    // A row that only gives a feature its numbers is used, so it does not count as skipped.
    if (row[kInterestedNode].id || !gives_number) builder.add_interest(row[kInterestedNode].id, feature);
  });
}

}  // namespace influence::pg
