// What the pooled learner works out once from a history, and both of its halves read.
#pragma once

#include "core/evidence/history.h"
#include "core/evidence/timeline.h"
#include "core/graph/network_builder.h"
#include "core/model/background.h"

namespace influence {

// Where an action comes from, as far as the log says.
enum class Origin : uint8_t { kUnknown, kAuthor, kReferral };

struct Facts {
  // `slack` is that of derived interests, or empty. The arguments must outlive this.
  Facts(const Network& network, const History& history, Span<float> slack);

  const ActionLog& log() const { return history.log; }
  uint32_t node_count() const { return network.graph.node_count(); }
  size_t action_count() const { return log().first.values.size(); }
  Calendar calendar() const { return {period_starts}; }
  Span<FeatureId> features_of(uint32_t entry) const { return history.catalog.features[log().first.values[entry].item]; }

  // The item of a later entry, which a pass over the entries does well to prefetch for.
  ItemId item_ahead(uint32_t entry, size_t steps) const {
    return log().first.values[std::min(entry + steps, action_count() - 1)].item;
  }

  // How long the log shows what follows an action at this time.
  LagBins::Cover cover(double time) const { return bins.cover(std::min(history.end - time, history.max_delay)); }

  // The times at which an action of an edge's source exposes its target.
  std::pair<double, double> window(EdgeId edge, NodeId target) const {
    const auto [from, until] = windows[target];
    return {history.linked_at.empty() ? from : std::max(from, history.linked_at[edge]), until};
  }

  // Calls visit(feature) for the features of an action's item that would interest its node even without that action.
  template <class Visit>
  void for_each_own_match(uint32_t entry, const Visit& visit) const {
    const Span<FeatureId> features = features_of(entry);
    for (uint32_t bits = own_matches[entry]; bits != 0; bits &= bits - 1) visit(features[std::countr_zero(bits)]);
    if (features.size() <= kMatchBits) return;
    auto more = std::ranges::lower_bound(further_matches, std::pair<uint32_t, FeatureId>(entry, 0));
    for (; more != further_matches.end() && more->first == entry; ++more) visit(more->second);
  }

  static constexpr size_t kMatchBits = 32;

  const Network& network;
  const History& history;
  LagBins bins;
  Vec<double> period_starts;
  Lists<Event> events;       // by item
  Lists<ItemId> items_with;  // by feature

  // By node.
  Vec<Stay> stays;
  Vec<std::pair<double, double>> windows;
  OutDegrees out_degrees;

  // By entry.
  Vec<Origin> origins;
  Vec<uint32_t> own_matches;  // a bit for each of the item's first features
  Vec<std::pair<uint32_t, FeatureId>> further_matches;
};

}  // namespace influence
