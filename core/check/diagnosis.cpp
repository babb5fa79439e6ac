#include "core/check/diagnosis.h"

#include "core/base/random.h"
#include "core/base/sort.h"
#include "core/check/refit.h"
#include "core/evidence/times.h"
#include "core/model/message.h"

namespace influence {
namespace {

// A background that is a little off leaves a share of the actions this small to influence.
constexpr double kDoubtfulShare = 0.02;
// Of the log's span. Influence that is slower is hard to tell from a drift in who is active.
constexpr double kSlowDelay = 0.1;
constexpr size_t kTopFeatures = 5;

double span_of(const History& history) {
  return history.end -
         std::ranges::min(history.log.first.values, {}, [](const Action& action) { return action.time; }).time;
}

bool is_slow(const Model& model, const History& history) {
  return model.delays.quantile(0.5) > kSlowDelay * span_of(history);
}

Check check_influence(const std::optional<Model>& model, const History& history) {
  if (!model)
    return {"influence", Verdict::kFail, "The log has no adoption along any edge, or no edge can be inferred."};
  const auto row = [&](Verdict verdict, const char* why) {
    return Check{"influence", verdict, why, number_in(model->summary, "influenced_share"), kDoubtfulShare};
  };
  if (text_in(model->summary, "detects_influence") != "t") {
    return row(Verdict::kFail,
               "The background explains the log without any influence: do not act on spreads or seeds. Check that "
               "source and target are not swapped.");
  }
  if (number_in(model->summary, "influenced_low") <= kDoubtfulShare) {
    return row(Verdict::kWarn, "Influence explains so few actions that it may only show that friends are alike.");
  }
  if (is_slow(*model, history))
    return row(Verdict::kWarn, "What looks like influence is so slow that it may be coincidence.");
  return row(Verdict::kPass, "People act after their neighbours more often than the background explains.");
}

Check check_delay(const Model& model, const History& history) {
  const double median = model.delays.quantile(0.5) / kMicrosecondsPerSecond;
  const double span = span_of(history) / kMicrosecondsPerSecond;
  const auto row = [&](Verdict verdict, const char* why) { return Check{"median_delay", verdict, why, median, span}; };
  if (!is_slow(model, history))
    return row(Verdict::kPass, "Influence arrives soon, given the time that the log spans.");
  return row(Verdict::kWarn,
             "Half of the influence takes over a tenth of the time that the log spans, so much of it may be "
             "coincidence: try max_delay, or a longer log.");
}

Check check_content(const Model& model, const Catalog& catalog) {
  if (catalog.features.values.empty())
    return {"content", Verdict::kSkipped, "No item has a feature that the model knows."};
  if (text_in(model.summary, "detects_content") == "t")
    return {"content", Verdict::kPass, "Features change how far an item travels."};
  return {"content", Verdict::kFail,
          "Features change influence by no more than chance would: do not act on advice about content."};
}

// The `count` features that add the most weight to the graph, with their shares of what they add together.
std::map<FeatureId, double> top_features(const Model& model, size_t count) {
  Vec<double> gain(model.features.size());
  for (NodeId node = 0; node < model.graph.node_count() && !model.boost.empty(); ++node) {
    checkpoint();
    const double* first = model.boost.begin() + model.graph.sources.begin(node);
    const double boost = std::accumulate(first, first + model.graph.in_degree(node), 0.0);
    for (const FeatureId feature : model.interests[node]) gain[feature] += boost * model.strength[feature];
  }
  const double base = std::accumulate(model.base.begin(), model.base.end(), 0.0);
  Vec<FeatureId> top;
  for (FeatureId feature = 0; feature < gain.size(); ++feature) {
    const Appeal appeal = Appeal(model).with(feature);
    gain[feature] = appeal.value() * (base + gain[feature] * appeal.dilution()) - base;
    if (gain[feature] > 0) top.push_back(feature);
  }
  sort_cancellably(top, [&](FeatureId left, FeatureId right) {
    return std::pair(gain[left], right) > std::pair(gain[right], left);
  });
  top.resize(std::min(count, top.size()));
  double total = 0;
  for (const FeatureId feature : top) total += gain[feature];
  std::map<FeatureId, double> shares;
  for (const FeatureId feature : top) shares[feature] = gain[feature] / total;
  return shares;
}

Check check_stability(const Network& network, const History& history, const FitOptions& options, uint64_t random_seed) {
  const size_t count = std::min<size_t>(kTopFeatures, network.features.size() / 3);
  if (count == 0) return {"top_features", Verdict::kSkipped, "There are too few features to rank."};
  const auto top_of_half = [&](uint64_t half) {
    Vec<char> is_in_half(history.log.item_count);
    for (ItemId item = 0; item < is_in_half.size(); ++item)
      is_in_half[item] = substream(random_seed, item) % 2 == half ? 1 : 0;
    const auto model = refit(network, history, excerpt(history.log, is_in_half), history.end, options);
    return model ? top_features(*model, count) : std::map<FeatureId, double>();
  };
  // By weight, since the last places go to chance where only a few features matter.
  const auto one = top_of_half(0);
  const auto other = top_of_half(1);
  double shared = 0;
  for (const auto& [feature, share] : one) shared += other.contains(feature) ? (share + other.at(feature)) / 2 : 0;
  const double chance = static_cast<double>(count) / network.features.size();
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

}  // namespace

std::vector<Check> diagnose(const Network& network, const History& history, FitOptions options, uint64_t random_seed) {
  options.method = Method::kPooled;
  std::optional<Model> model = refit(network, history, history.log, history.end, options);
  std::vector<Check> checks{check_influence(model, history)};
  if (!model || checks.back().verdict == Verdict::kFail) {
    for (const char* name : {"median_delay", "content", "top_features"}) {
      checks.push_back({name, Verdict::kSkipped, "The log shows no influence."});
    }
    return checks;
  }
  checks.push_back(check_delay(*model, history));
  checks.push_back(check_content(*model, history.catalog));
  model.reset();
  checks.push_back(checks.back().verdict == Verdict::kPass
                       ? check_stability(network, history, options, random_seed)
                       : Check{"top_features", Verdict::kSkipped, "The log shows no effect of content."});
  return checks;
}

}  // namespace influence
