#include "core/model/message.h"

#include <algorithm>

namespace influence {
namespace {

// Calls change(range, interests) for each node.
template <class Change>
void change_matches(const Model& model, Vec<Range>& matches, const Change& change) {
  if (model.interests.values.empty()) return;
  matches.resize(model.graph.node_count());
  parallel_ranges(matches.size(), kItemsPerTask, [&](size_t begin, size_t end) {
    for (auto node = static_cast<NodeId>(begin); node < end; ++node) change(matches[node], model.interests[node]);
  });
}

Vec<uint8_t> flag_features(const Model& model, Span<FeatureId> features) {
  Vec<uint8_t> flags(model.features.size());
  for (const FeatureId feature : features) flags[feature] = 1;
  return flags;
}

// At least the match of any `count` of the flagged interests.
double most_of(const Model& model, Span<FeatureId> interests, const Vec<uint8_t>& flags, size_t count) {
  double strongest = 0;
  for (const FeatureId feature : interests) strongest = std::max(strongest, flags[feature] * model.strength[feature]);
  return std::min(strongest * static_cast<double>(count),
                  match_of(model, interests, [&](FeatureId feature) { return flags[feature] != 0; }));
}

}  // namespace

std::pair<Appeal, Appeal> Neighbourhood::appeals(const Model& model) const {
  if (model.effect.empty()) return {Appeal(model), Appeal(model)};
  const auto furthest = [&](double direction) {
    const auto strongest = [&](Span<FeatureId> features, size_t count, double sign) {
      Message helpful;
      std::ranges::copy_if(features, std::back_inserter(helpful),
                           [&](FeatureId feature) { return sign * model.effect[feature] > 0; });
      count = std::min(count, helpful.size());
      std::ranges::nth_element(helpful, helpful.begin() + static_cast<ptrdiff_t>(count), std::greater(),
                               [&](FeatureId feature) { return sign * model.effect[feature]; });
      helpful.resize(count);
      return helpful;
    };
    Appeal appeal(model, message);
    for (const FeatureId feature : strongest(candidates, added, direction)) appeal = appeal.with(feature);
    for (const FeatureId feature : strongest(message, dropped, -direction)) appeal = appeal.without(feature);
    return appeal;
  };
  return {furthest(-1), furthest(1)};
}

MessageRange::MessageRange(const Model& model, Span<Message> messages) : appeal_{kNever, 0}, dilution_{kNever, 0} {
  Vec<uint32_t> holders(model.features.size());
  for (const Message& message : messages) {
    const Appeal appeal(model, message);
    appeal_ = {std::min(appeal_.low, appeal.value()), std::max(appeal_.high, appeal.value())};
    dilution_ = {std::min(dilution_.low, appeal.dilution()), std::max(dilution_.high, appeal.dilution())};
    for (const FeatureId feature : message) ++holders[feature];
  }
  if (std::ranges::all_of(messages, &Message::empty)) return;
  change_matches(model, matches_, [&](Range& range, Span<FeatureId> interests) {
    range = {match_of(model, interests, [&](FeatureId feature) { return holders[feature] == messages.size(); }),
             match_of(model, interests, [&](FeatureId feature) { return holders[feature] > 0; })};
  });
}

MessageRange::MessageRange(const Model& model, const Neighbourhood& messages)
    : MessageRange(model, {&messages.message, 1}) {
  const Vec<uint8_t> is_own = flag_features(model, messages.message);
  const Vec<uint8_t> is_candidate = flag_features(model, messages.candidates);
  change_matches(model, matches_, [&](Range& range, Span<FeatureId> interests) {
    if (messages.dropped > 0)
      range.low = std::max(0.0, range.low - most_of(model, interests, is_own, messages.dropped));
    range.high += most_of(model, interests, is_candidate, messages.added);
  });
  const auto [lowest, highest] = messages.appeals(model);
  appeal_ = {lowest.value(), highest.value()};
  dilution_ = {highest.dilution(), lowest.dilution()};
}

MessageRange::MessageRange(const Model& model, double appeal) : appeal_{model.effect.empty() ? 1.0 : 0, appeal} {
  change_matches(model, matches_,
                 [&](Range& range, Span<FeatureId> interests) { range.high = match_of(model.strength, interests); });
}

}  // namespace influence
