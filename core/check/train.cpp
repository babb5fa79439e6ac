#include "core/check/train.h"

#include "core/check/holdout.h"
#include "core/forecast/forecaster_fit.h"

namespace influence {
namespace {

// The items with an action.
IdDictionary find_trained_items(const IdDictionary& items, const History& history) {
  if (history.log.size() == 0) {
    throw Error(Fault::kInvalidData, "actions has no usable row", "Rows with a NULL node, item or time are skipped.");
  }
  const Vec<uint32_t> actors = history.log.count_actors();
  IdAppender trained;
  bool has_feature = false;
  for (ItemId item = 0; item < items.size(); ++item) {
    checkpoint();
    if (actors[item] == 0) continue;
    trained.append(items[item]);
    has_feature = has_feature || history.catalog.features.length(item) > 0;
  }
  if (has_feature || history.catalog.features.values.empty()) return std::move(trained).finish();
  throw Error(Fault::kInvalidData, "no item of actions has a row in item_features",
              "Check that both use the same item ids, or pass item_features => NULL to ignore content.");
}

[[noreturn]] void fail_check(const std::string& message) {
  throw Error(Fault::kFailedCheck, message,
              "Any stored model is unchanged. Check the sources, change holdout, or lower min_auc.");
}

// What the check adds to the summary.
Summary summarise_check(const HoldoutScores& scores, const TrainOptions& options) {
  Summary summary{{"held_out_items", std::to_string(scores.items)},
                  {"held_out_adoptions", std::to_string(scores.adoptions)},
                  {"predicted_adoptions", format_number(scores.predicted_adoptions)}};
  if (!scores.auc) return summary;
  summary["auc"] = format_number(scores.auc->model);
  summary["auc_content_blind"] = format_number(scores.auc->content_blind);
  summary["auc_baseline"] = format_number(scores.auc->baseline);
  if (scores.auc->model < options.min_auc.value_or(0)) {
    fail_check("the AUC on the held-out actions is " + summary["auc"] + ", below min_auc");
  }
  return summary;
}

}  // namespace

ModelData train(Network network, const IdDictionary& items, const History& history, const TrainOptions& options) {
  IdDictionary trained_items = find_trained_items(items, history);
  Summary checked;
  Foresight forecaster;
  if (const auto rehearsal = options.holdout > 0 ? rehearse(network, items, history, options) : std::nullopt) {
    checked = summarise_check(check_on_latest(*rehearsal, history, options.random_seed), options);
    if (options.fit.method == Method::kPooled)
      forecaster = learn_forecaster(network.graph, history, *rehearsal, options.random_seed);
  }
  ModelData model = fit(std::move(network), history, options.fit);
  // After the fit, whose errors say better what is wrong with a log.
  if (options.min_auc && !checked.contains("auc")) {
    fail_check("min_auc cannot be checked: the log has too few exposures for an AUC");
  }
  model.succession = std::move(forecaster.succession);
  model.growth = std::move(forecaster.growth);
  model.trained_items = std::move(trained_items);
  model.summary["actions"] = std::to_string(history.log.size());
  model.summary["items"] = std::to_string(model.trained_items.size());
  model.summary.merge(checked);
  return model;
}

}  // namespace influence
