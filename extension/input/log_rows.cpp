#include "extension/input/log_rows.h"

#include "core/base/build_lists.h"
#include "core/evidence/times.h"
#include "extension/input/log_sources.h"

namespace influence::pg {
namespace {

Vec<uint32_t> identity(uint32_t count) {
  Vec<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Numbers the collected nodes as in `first`, and the others after those. The result's dictionary has only the others.
IdCollector::Sorted put_first(const IdDictionary& first, IdCollector nodes) {
  if (first.size() == 0) return nodes.sorted();
  constexpr NodeId kOther = UINT32_MAX;
  // A search costs about as much as hashing this many ids.
  constexpr size_t kHashesPerSearch = 8;
  Vec<NodeId> numbers(nodes.size(), kOther);
  if (first.texts.count() == 0 || numbers.size() * kHashesPerSearch < first.size()) {
    for_each_key(nodes.size(), [&](uint32_t node) { numbers[node] = first.find(nodes[node]).value_or(kOther); });
  } else {
    for (NodeId node = 0; node < first.size(); ++node) {
      checkpoint();
      if (const uint32_t arrival = nodes.add(first[node]); arrival < numbers.size()) numbers[arrival] = node;
    }
  }
  IdCollector others;
  for (uint32_t node = 0; node < numbers.size(); ++node) {
    checkpoint();
    if (numbers[node] == kOther) numbers[node] = first.size() + others.add(nodes[node]);
  }
  IdCollector::Sorted sorted = others.sorted();
  for (NodeId& number : numbers) {
    if (number >= first.size()) number = first.size() + sorted.final_number[number - first.size()];
  }
  return {std::move(sorted.dictionary), std::move(numbers)};
}

// `features` has the model's features first, and `catalog` only those.
void check_features(const Model& model, const IdCollector& features, const Catalog& catalog) {
  const uint32_t unknown = features.size() - model.features.size();
  if (unknown == 0) return;
  const std::string example = quote(features[model.features.size()].to_string());
  if (catalog.features.values.empty()) {
    throw Error(Fault::kInvalidData, "the model knows no feature of item_features, such as " + example,
                "Pass the item_features that it was built with, or NULL to ignore content. calt_features lists those "
                "that it knows.");
  }
  notify("ignoring " + std::to_string(unknown) + " of the features in item_features, such as " + example +
         ", which the model does not know");
}

}  // namespace

LogRows::LogRows(const Call& call, const Model& model, const IdDictionary& first_nodes, double as_of,
                 bool with_shares) {
  const ActionSource actions(call, true);
  const auto item_features = model.features.size() == 0 ? std::nullopt : ItemFeatureSource::open(call, with_shares);
  IdCollector node_ids;
  IdCollector item_ids;
  IdCollector feature_ids;
  feature_ids.add_all(model.features);
  ActionCollector action_rows(node_ids, item_ids);
  CatalogCollector catalog_rows(item_ids, feature_ids, model.features.size());
  actions.read_into(action_rows, as_of);
  if (item_features) item_features->read_into(catalog_rows);

  IdCollector::Sorted sorted = item_ids.sorted();
  items = std::move(sorted.dictionary);
  catalog = std::move(catalog_rows).build(sorted.final_number, identity(model.features.size()));
  check_features(model, feature_ids, catalog);
  const size_t rows = action_rows.rows();
  IdCollector::Sorted nodes = put_first(first_nodes, std::move(node_ids));
  other_nodes = std::move(nodes.dictionary);
  const Numbering numbering{nodes.final_number, first_nodes.size() + other_nodes.size(), sorted.final_number};
  const Vec<ReferredAction> referred = action_rows.take_referred(numbering);
  log = std::move(action_rows).build(numbering);
  skipped_rows = rows - log.size();
  referrals = settle_referrals(referred, log);
  end = as_of == kNever ? find_end(log, kNever) : as_of;
  const auto has_feature = [&](const Action& action) { return catalog.features.length(action.item) > 0; };
  if (item_features && log.size() > 0 && std::ranges::none_of(log.first.values, has_feature)) {
    notify("item_features gives no item of actions a feature that the model knows");
  }
}

}  // namespace influence::pg
