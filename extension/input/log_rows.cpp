#include "extension/input/log_rows.h"

#include "extension/input/log_sources.h"

namespace influence::pg {
namespace {

Vec<uint32_t> identity(uint32_t count) {
  Vec<uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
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
  IdCollector item_ids;
  IdCollector feature_ids;
  nodes.add_all(first_nodes);
  feature_ids.add_all(model.features);
  ActionCollector action_rows(nodes, item_ids);
  CatalogCollector catalog_rows(item_ids, feature_ids, model.features.size());
  actions.read_into(action_rows, as_of);
  if (item_features) item_features->read_into(catalog_rows);

  IdCollector::Sorted sorted = item_ids.sorted();
  items = std::move(sorted.dictionary);
  catalog = std::move(catalog_rows).build(sorted.final_number, identity(model.features.size()));
  check_features(model, feature_ids, catalog);
  const size_t rows = action_rows.rows();
  const Vec<NodeId> same_nodes = identity(nodes.size());
  const Numbering numbering{same_nodes, nodes.size(), sorted.final_number};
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
