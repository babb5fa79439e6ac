#include "extension/input/network_sources.h"

#include <cmath>

#include "core/evidence/times.h"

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

constexpr size_t kLinkedAt = kTarget + 1;

std::vector<Column> link_columns() {
  std::vector<Column> columns = edge_columns(false);
  columns.push_back({"linked_at", ValueKind::kTime, false});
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

LinkSource::LinkSource(const Call& call) : RowSource(call, "edges", link_columns()) {}

void LinkSource::read_into(NetworkBuilder& builder, LinkCollector& links, double until) const {
  const bool has_times = has(kLinkedAt);
  read([&](Row row) {
    const std::optional<Id>& source = row[kSource].id;
    const std::optional<Id>& target = row[kTarget].id;
    if (has_times && is_after(row[kLinkedAt].number, until, "linked_at")) return;
    builder.add_edge(source, target);
    if (has_times && source && target) links.add(*source, *target, row[kLinkedAt].number);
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
