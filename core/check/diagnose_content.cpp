// Refits on random halves of the items. One half's model predicts the other half, with the real features and with
// shuffled ones, and the two halves' models should agree on the top features.
#include <cmath>

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/check/diagnosis.h"

namespace influence {
namespace {

constexpr int kMostSplits = 3;
// The edges of all splits together, beyond which there are fewer splits.
constexpr double kEdgeBudget = 1e7;
constexpr size_t kTopFeatures = 5;

// The items with an action trade their sets of features.
Catalog shuffle_features(const Catalog& catalog, const ActionLog& log, Random& random) {
  const Vec<uint32_t> actors = log.count_actors();
  Vec<ItemId> donor(log.item_count);
  Vec<ItemId> used;
  for (ItemId item = 0; item < log.item_count; ++item) {
    checkpoint();
    donor[item] = item;
    if (actors[item] == 0) continue;
    used.push_back(item);
    std::swap(donor[item], donor[used[random.below(static_cast<uint32_t>(used.size()))]]);
  }
  Catalog shuffled{{}, {}, catalog.feature_count};
  for (const ItemId item : donor) {
    checkpoint();
    for (uint32_t entry = catalog.features.begin(item); entry < catalog.features.end(item); ++entry) {
      shuffled.features.values.push_back(catalog.features.values[entry]);
      if (!catalog.shares.empty()) shuffled.shares.push_back(catalog.shares[entry]);
    }
    shuffled.features.close_list();
  }
  return shuffled;
}

// The ascending `count` features that add the most weight to the graph, among those that add any.
Vec<FeatureId> top_features(const Model& model, size_t count) {
  Vec<double> gain(model.features.size());
  for (NodeId node = 0; node < model.graph.node_count() && !model.boost.empty(); ++node) {
    checkpoint();
    const double* first = model.boost.begin() + model.graph.sources.begin(node);
    const double boost = std::accumulate(first, first + model.graph.in_degree(node), 0.0);
    for (const FeatureId feature : model.interests[node]) gain[feature] += boost * model.strength[feature];
  }
  Vec<FeatureId> top;
  for (FeatureId feature = 0; feature < gain.size(); ++feature) {
    if (gain[feature] > 0) top.push_back(feature);
  }
  sort_cancellably(top, [&](FeatureId left, FeatureId right) {
    return std::pair(gain[left], right) > std::pair(gain[right], left);
  });
  top.resize(std::min(count, top.size()));
  std::ranges::sort(top);
  return top;
}

// Sums over the splits that had an AUC.
struct Outcome {
  double splits = 0;
  double auc = 0;
  double shuffled_auc = 0;
  double rarer_outcomes = 0;  // adoptions, or the other exposures if there are fewer
  double shared_features = 0;
};

class Refitter {
 public:
  Refitter(const Trial& trial, const TrainOptions& options)
      : trial_(trial), options_(options), random_(options.random_seed) {}

  size_t top_count() const { return std::min<size_t>(kTopFeatures, trial_.model.features.size() / 3); }

  void add_split(Outcome& outcome) {
    const auto [one, other, test] = split();
    const Catalog shuffled = shuffle_features(trial_.catalog, trial_.log, random_);
    const std::optional<double> shuffled_auc = score({fit_to(one, shuffled), test, shuffled}).auc();
    if (!shuffled_auc) return;
    const auto [scores, top] = assess(fit_to(one, trial_.catalog), test);
    for (const FeatureId feature : top_features(fit_to(other, trial_.catalog), top_count())) {
      outcome.shared_features += std::ranges::binary_search(top, feature) ? 1 : 0;
    }
    outcome.splits += 1;
    outcome.auc += scores.auc().value_or(0);
    outcome.shuffled_auc += *shuffled_auc;
    outcome.rarer_outcomes += static_cast<double>(std::min(scores.adoptions, scores.exposures - scores.adoptions));
  }

 private:
  Model fit_to(const ActionLog& log, const Catalog& catalog) const {
    double end = -kNever;
    for (const Action& action : log.first.values) end = std::max(end, action.time);
    return Model(fit(trial_.model, {log, catalog, end, trial_.model.max_delay}, options_.fit));
  }

  std::pair<Scores, Vec<FeatureId>> assess(const Model& model, const ActionLog& test) const {
    return {score({model, test, trial_.catalog}), top_features(model, top_count())};
  }

  // Two halves, and a bounded sample of the second.
  std::array<ActionLog, 3> split() {
    const ActionLog& log = trial_.log;
    const double sampled = std::min(0.5, 250'000.0 / static_cast<double>(log.size() + 1));
    std::array<Vec<char>, 3> flags;
    for (ItemId item = 0; item < log.item_count; ++item) {
      checkpoint();
      const double draw = random_.uniform();
      flags[0].push_back(draw >= 0.5 ? 1 : 0);
      flags[1].push_back(draw < 0.5 ? 1 : 0);
      flags[2].push_back(draw < sampled ? 1 : 0);
    }
    return {log.only(flags[0]), log.only(flags[1]), log.only(flags[2])};
  }

  const Trial& trial_;
  const TrainOptions& options_;
  Random random_;
};

Check judge_auc(const Outcome& outcome) {
  const double auc = outcome.auc / outcome.splits;
  const double shuffled = outcome.shuffled_auc / outcome.splits;
  // Two standard errors of one split's AUC, by a bound that holds for any scores.
  const double margin = 2 * std::sqrt(auc * (1 - auc) / (outcome.rarer_outcomes / outcome.splits));
  if (auc - shuffled > margin) {
    return {"shuffled_features", Verdict::kPass, "The real features predict better than shuffled ones.", shuffled, auc};
  }
  if (auc - shuffled > margin / 2) {
    return {"shuffled_features", Verdict::kWarn,
            "The real features predict a little better than shuffled ones, which may be chance.", shuffled, auc};
  }
  return {"shuffled_features", Verdict::kFail,
          "Shuffled features predict as well as the real ones: do not act on advice about content.", shuffled, auc};
}

Check judge_stability(const Outcome& outcome, size_t top, uint32_t features) {
  if (top == 0) return {"top_features", Verdict::kSkipped, "There are too few features to rank."};
  const double shared = outcome.shared_features / outcome.splits / static_cast<double>(top);
  const double chance = static_cast<double>(top) / features;
  const double agreement = (shared - chance) / (1 - chance);
  const auto row = [&](Verdict verdict, const char* why) {
    return Check{"top_features", verdict, why, shared, chance};
  };
  if (agreement >= 2.0 / 3)
    return row(Verdict::kPass, "Separate halves of the items agree on most of the top features.");
  if (agreement >= 1.0 / 3)
    return row(Verdict::kWarn, "Separate halves of the items agree on only some of the top features.");
  return row(Verdict::kFail,
             "Separate halves of the items disagree on the top features: the log is too small to rank them, or they "
             "are alike.");
}

std::vector<Check> skipped(const char* why) {
  return {{"shuffled_features", Verdict::kSkipped, why}, {"top_features", Verdict::kSkipped, why}};
}

}  // namespace

std::vector<Check> check_content(const Trial& trial, const TrainOptions& options) {
  if (trial.catalog.features.values.empty()) return skipped("No item has a feature that the model knows.");
  Refitter refitter(trial, options);
  Outcome outcome;
  const double splits = std::clamp<double>(std::floor(kEdgeBudget / trial.model.graph.edge_count()), 1, kMostSplits);
  for (int split = 0; split < splits; ++split) refitter.add_split(outcome);
  if (outcome.splits == 0) return skipped("Half of the items have too few exposures for an AUC.");
  return {judge_auc(outcome), judge_stability(outcome, refitter.top_count(), trial.model.features.size())};
}

}  // namespace influence
