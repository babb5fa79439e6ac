#include "core/learn/pooled/facts.h"

#include "core/base/build_lists.h"
#include "core/evidence/time_scales.h"
#include "core/learn/pooled/stays.h"

namespace influence {

Facts::Facts(const Network& network, const History& history, Span<float> slack)
    : network(network),
      history(history),
      period_starts(find_even_periods(history.log)),
      events(order_by_item(history.log)),
      items_with(transpose(history.catalog.features, history.catalog.feature_count)),
      stays(fit_stays(history.log, calendar())),
      windows(node_count()),
      out_degrees(network.graph),
      origins(action_count()),
      own_matches(action_count()) {
  double start = history.end;
  for (ItemId item = 0; item < events.count(); ++item) {
    if (events.length(item) > 0) start = std::min(start, events[item][0].time);
  }
  // A few stray times, such as a placeholder for an unknown one, must not make the bins coarse.
  const double bulk = period_starts.size() > 8 ? period_starts.end()[-2] - period_starts[1] : kNever;
  bins = LagBins::covering(std::min(history.end - start, 2 * bulk), find_tick(log()));

  const Catalog& catalog = history.catalog;
  const double periods = calendar().periods();
  PerWorker<Vec<float>> slacks;  // by feature, for the node at hand
  const auto further = build_lists<std::pair<uint32_t, FeatureId>>(node_count(), [&](NodeId node, auto& list) {
    // Half a period from the ends counts as the ends, which keeps most windows open.
    const double from = stays[node].from();
    const double until = stays[node].until(periods);
    windows[node] = {from < 0.5 ? -kNever : calendar().time_at(from),
                     until > periods - 0.5 ? kNever : calendar().time_at(until)};

    const FrozenLists<FeatureId>& interests = network.interests;
    if (interests.length(node) == 0) return;
    Vec<float>& slack_of = slacks.local(catalog.feature_count, -HUGE_VALF);
    for (uint32_t place = interests.begin(node); place < interests.end(node); ++place)
      slack_of[interests.values[place]] = slack.empty() ? HUGE_VALF : slack[place];
    for (uint32_t entry = log().first.begin(node); entry < log().first.end(node); ++entry) {
      checkpoint();
      const uint32_t first = catalog.features.begin(log().first.values[entry].item);
      const Span<FeatureId> features = features_of(entry);
      for (uint32_t place = 0; place < features.size(); ++place) {
        const bool is_match = catalog.share(first + place) < slack_of[features[place]];
        if (place < kMatchBits) {
          own_matches[entry] |= static_cast<uint32_t>(is_match) << place;
        } else if (is_match) {
          list.emplace_back(entry, features[place]);
        }
      }
    }
    for (const FeatureId feature : interests[node]) slack_of[feature] = -HUGE_VALF;
  });
  further_matches = further.values;
}

}  // namespace influence
