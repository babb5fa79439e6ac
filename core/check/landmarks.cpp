#include "core/check/landmarks.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"
#include "core/check/chances.h"
#include "core/check/outlook.h"
#include "core/evidence/exposure_rule.h"
#include "core/model/weights.h"

namespace influence {
namespace {

// An in-neighbour's first action on an item.
struct Sighting {
  ItemId item;
  double time;
  EdgeId edge;
  uint32_t entry;  // its place in the values of the log's first actions
  double weight = 0;

  auto operator<=>(const Sighting&) const = default;
};

class LandmarkFinder {
 public:
  LandmarkFinder(const Trial& trial, const Outlook& outlook, const Moments& moments, const Weights& weights)
      : trial_(trial),
        model_(trial.model),
        clock_(model_),
        moments_(moments),
        weights_(weights),
        matcher_(model_.strength),
        viewpoint_(outlook, moments) {}

  void add_node(NodeId node, double cut, Forecasts& forecasts) {
    sightings_.clear();
    const Lists<Action>& actions = trial_.log.first;
    // Items that reached the node by the cut are left out. They are most, so they go before the sort.
    is_early_.resize(trial_.log.item_count);
    follow_entries(model_.graph.sources, node, actions, std::identity(), [&](EdgeId edge) {
      const NodeId source = model_.graph.source(edge);
      for (uint32_t entry = actions.begin(source); entry < actions.end(source); ++entry) {
        const auto [item, time] = actions.values[entry];
        if (time > cut) {
          sightings_.push_back({item, time, edge, entry});
        } else if (std::exchange(is_early_[item], 1) == 0) {
          early_.push_back(item);
        }
      }
    });
    std::erase_if(sightings_, [&](const Sighting& sighting) { return is_early_[sighting.item] != 0; });
    for (const ItemId item : early_) is_early_[item] = 0;
    early_.clear();
    sort_cancellably(sightings_);
    matcher_.load(model_.interests[node]);
    if (!moments_.all.empty()) viewpoint_.load(node);
    for (auto first = sightings_.begin(); first != sightings_.end();) {
      checkpoint();
      const auto last = std::ranges::upper_bound(first, sightings_.end(), first->item, {}, &Sighting::item);
      const double own_time = trial_.log.first_time(node, first->item);
      const std::span earlier(
          first, std::ranges::lower_bound(first, last, own_time - clock_.unresolved_lag(), {}, &Sighting::time));
      if (!earlier.empty()) add_exposure(node, earlier, own_time, forecasts);
      first = last;
    }
  }

 private:
  // A model without a background says nothing of actions that have no parent.
  bool is_outcome(Span<Sighting> earlier, double own_time) const {
    if (model_.background.is_known()) return own_time != kNever;
    const ExposureRule rule(trial_.log, model_.max_delay);
    return std::ranges::any_of(earlier, [&](const Sighting& sighting) {
      return rule.precedence(model_.graph.source(sighting.edge), {sighting.item, sighting.time}, own_time) ==
             Precedence::kParent;
    });
  }

  // The chance that a neighbour's influence arrives later than this long after its action.
  double chance_after(const Sighting& sighting, double age) const {
    if (age >= model_.max_delay) return 0;
    return sighting.weight *
           clock_.arriving_share(age + clock_.unresolved_lag(), std::min(trial_.end - sighting.time, model_.max_delay));
  }

  // The chance that a known neighbour's influence is still to arrive, given that none has by now.
  double influence_ahead(Span<Sighting> known, double now) const {
    const auto given = [](double ahead, double passed) { return ahead == 0 ? 0 : ahead / std::max(ahead, 1 - passed); };
    const bool adds_up = model_.diffusion == Diffusion::kLinearThreshold;
    double ahead = 0;
    double passed = 0;
    for (const Sighting& sighting : known) {
      checkpoint();
      const double to_come = chance_after(sighting, now - sighting.time);
      const double gone = chance_after(sighting, 0) - to_come;
      ahead = either(model_.diffusion, ahead, adds_up ? to_come : given(to_come, gone));
      passed += gone;
    }
    return adds_up ? given(ahead, passed) : ahead;
  }

  void add_exposure(NodeId node, std::span<Sighting> earlier, double own_time, Forecasts& forecasts) const {
    const ItemId item = earlier.front().item;
    const Span<FeatureId> features = trial_.catalog.features[item];
    const Weights::Into into = weights_.into(node, matcher_.match(features), Appeal(model_, features));
    double influence = 0;
    for (Sighting& sighting : earlier) {
      checkpoint();
      sighting.weight =
          clock_.logged_weight(into(sighting.edge), model_.graph.source(sighting.edge), node, sighting.time);
      influence = either(model_.diffusion, influence, chance_after(sighting, 0));
    }
    const bool acts_later = is_outcome(earlier, own_time);
    for (size_t friends = 0, due = 1; due <= earlier.size(); due = 2 * friends) {
      const double now = earlier[due - 1].time;
      friends = static_cast<size_t>(std::ranges::upper_bound(earlier, now, {}, &Sighting::time) - earlier.begin());
      const double background =
          moments_.all.empty() ? 0
                               : chance_of(viewpoint_.hazard({item, now}, moments_.of_entry[earlier[due - 1].entry]));
      forecasts.landmarks.push_back({node, item, now, static_cast<uint32_t>(friends), acts_later,
                                     with_background(influence_ahead(earlier.first(friends), now), background)});
      if (due == 1) forecasts.predicted_adoptions += with_background(influence, background);
    }
    forecasts.adoptions += acts_later ? 1 : 0;
  }

  const Trial& trial_;
  const Model& model_;
  EdgeClock clock_;
  const Moments& moments_;
  const Weights& weights_;
  NodeMatcher matcher_;
  Viewpoint viewpoint_;
  Vec<char> is_early_;  // by item
  Vec<ItemId> early_;
  Vec<Sighting> sightings_;
};

}  // namespace

Forecasts forecast_exposures(const Trial& trial, double cut, Span<NodeId> nodes) {
  const Outlook outlook(trial.model, trial.log, trial.catalog, trial.end);
  const Moments moments = outlook.moments(Sight::kAhead, followers_per_action(trial, nodes), 0, cut);
  const Weights& weights = trial.model.derived<Weights>();
  const size_t grain = keys_per_task(nodes.size());
  Vec<Forecasts> parts((nodes.size() + grain - 1) / grain);
  PerWorker<LandmarkFinder> finders;
  parallel_ranges(nodes.size(), grain, [&](size_t begin, size_t end) {
    for (const NodeId node : nodes.subspan(begin, end - begin)) {
      finders.local(trial, outlook, moments, weights).add_node(node, cut, parts[begin / grain]);
    }
  });
  Forecasts all;
  for (Forecasts& part : parts) {
    checkpoint();
    all.landmarks.insert(all.landmarks.end(), part.landmarks.begin(), part.landmarks.end());
    all.adoptions += part.adoptions;
    all.predicted_adoptions += part.predicted_adoptions;
    part = {};
  }
  return all;
}

}  // namespace influence
