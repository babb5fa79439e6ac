// A source's items are indexed by feature, so a target visits only the items that match it. For a source with many
// targets, a table of how often each two features occur together answers without visiting any.
#include "core/evidence/match_moments.h"

#include "core/base/build_lists.h"

namespace influence {
namespace {

class SourceIndex {
 public:
  explicit SourceIndex(const Catalog& catalog) : catalog_(catalog), slot_(catalog.feature_count, kAbsent) {}

  void load(Span<Action> actions, size_t targets) {
    for (const FeatureId feature : features_) slot_[feature] = kAbsent;
    features_.clear();
    double entries = 0;
    double pairs = 0;
    for (const Action& action : actions) {
      checkpoint();
      const Span<FeatureId> features = catalog_.features[action.item];
      entries += static_cast<double>(features.size());
      pairs += static_cast<double>(features.size() * features.size());
      for (const FeatureId feature : features) {
        if (slot_[feature] != kAbsent) continue;
        slot_[feature] = static_cast<uint32_t>(features_.size());
        features_.push_back(feature);
      }
    }
    const size_t cells = features_.size() * features_.size();
    has_table_ = cells <= kMostCells &&
                 pairs + static_cast<double>(cells) < kTypicalMatch * entries * static_cast<double>(targets);
    has_table_ ? count_pairs(actions) : list_items(actions);
  }

  MatchMoments moments(Span<FeatureId> interests) {
    wanted_.clear();
    for (const FeatureId feature : interests) {
      if (slot_[feature] != kAbsent) wanted_.push_back(slot_[feature]);
    }
    return has_table_ ? from_pairs() : from_items();
  }

 private:
  static constexpr uint32_t kAbsent = UINT32_MAX;
  static constexpr size_t kMostCells = size_t{1} << 22;
  // The share of the index that a target visits. It only decides which of two exact methods runs.
  static constexpr double kTypicalMatch = 1.0 / 16;

  void count_pairs(Span<Action> actions) {
    together_.assign(features_.size() * features_.size(), 0);
    for (const Action& action : actions) {
      for (const FeatureId one : catalog_.features[action.item]) {
        checkpoint();
        uint32_t* row = &together_[slot_[one] * features_.size()];
        for (const FeatureId other : catalog_.features[action.item]) ++row[slot_[other]];
      }
    }
  }

  MatchMoments from_pairs() const {
    MatchMoments moments;
    for (const uint32_t one : wanted_) {
      const uint32_t* row = &together_[one * features_.size()];
      moments.sum += row[one];
      for (const uint32_t other : wanted_) moments.squares += row[other];
    }
    return moments;
  }

  void list_items(Span<Action> actions) {
    places_ = group_by_key<uint32_t>(static_cast<uint32_t>(features_.size()), [&](const auto& add) {
      for (uint32_t place = 0; place < actions.size(); ++place) {
        for (const FeatureId feature : catalog_.features[actions[place].item]) add(slot_[feature], place);
      }
    });
    match_.assign(actions.size(), 0);
  }

  MatchMoments from_items() {
    MatchMoments moments;
    for (const uint32_t slot : wanted_) {
      checkpoint();
      moments.sum += places_.length(slot);
      for (const uint32_t place : places_[slot]) moments.squares += 2 * match_[place]++ + 1;
    }
    if (moments.sum >= match_.size() / 8) {
      std::ranges::fill(match_, 0);
    } else {
      for (const uint32_t slot : wanted_) {
        for (const uint32_t place : places_[slot]) match_[place] = 0;
      }
    }
    return moments;
  }

  const Catalog& catalog_;
  Vec<uint32_t> slot_;       // by feature
  Vec<FeatureId> features_;  // by slot
  Vec<uint32_t> wanted_;     // the slots of the target's interests
  bool has_table_ = false;
  Vec<uint32_t> together_;  // by two slots
  Lists<uint32_t> places_;  // by slot: where among the source's actions
  Vec<uint32_t> match_;     // by place
};

}  // namespace

Vec<MatchMoments> match_moments(const ActionLog& log, const Catalog& catalog, const FrozenLists<FeatureId>& interests,
                                const Lists<NodeId>& targets) {
  Vec<MatchMoments> moments(targets.values.size());
  PerWorker<SourceIndex> indexes;
  for_each_key(targets.count(), [&](NodeId source) {
    if (targets.length(source) == 0) return;
    SourceIndex& index = indexes.local(catalog);
    index.load(log.first[source], targets.length(source));
    follow_entries(targets, source, interests, std::identity(),
                   [&](uint32_t entry) { moments[entry] = index.moments(interests[targets.values[entry]]); });
  });
  return moments;
}

}  // namespace influence
