#include "core/check/landmarks.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"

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

class Forecaster {
 public:
  Forecaster(const Trial& trial, const Outlook& outlook, const Moments& moments, const Weights& weights)
      : trial_(trial),
        model_(trial.model),
        outlook_(outlook),
        moments_(moments),
        weights_(weights),
        matcher_(model_.strength),
        viewpoint_(outlook, moments) {}

  void add_node(NodeId node, double cut, Forecasts& forecasts) {
    sightings_.clear();
    const Lists<Action>& actions = trial_.log.first;
    // Most items reached the node before the cut, and are not worth sorting.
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
          first, std::ranges::lower_bound(first, last, own_time - outlook_.unresolved_lag(), {}, &Sighting::time));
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
    return sighting.weight * outlook_.arriving_share(age + outlook_.unresolved_lag(),
                                                     std::min(trial_.end - sighting.time, model_.max_delay));
  }

  // Given that none has arrived by now.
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
          logged_weight(outlook_, into(sighting.edge), model_.graph.source(sighting.edge), node, sighting.time);
      influence = either(model_.diffusion, influence, chance_after(sighting, 0));
    }
    const bool acts_later = is_outcome(earlier, own_time);
    for (size_t friends = 0, due = 1; due <= earlier.size(); due = 2 * friends) {
      const double now = earlier[due - 1].time;
      friends = static_cast<size_t>(std::ranges::upper_bound(earlier, now, {}, &Sighting::time) - earlier.begin());
      const double background =
          moments_.all.empty() ? 0 : chance_of(viewpoint_.hazard(moments_.of_entry[earlier[due - 1].entry]));
      forecasts.landmarks.push_back({node, item, now, static_cast<uint32_t>(friends), acts_later,
                                     with_background(influence_ahead(earlier.first(friends), now), background)});
      if (due == 1) forecasts.predicted_adoptions += with_background(influence, background);
    }
    forecasts.adoptions += acts_later ? 1 : 0;
  }

  const Trial& trial_;
  const Model& model_;
  const Outlook& outlook_;
  const Moments& moments_;
  const Weights& weights_;
  NodeMatcher matcher_;
  Viewpoint viewpoint_;
  Vec<char> is_early_;  // by item
  Vec<ItemId> early_;
  Vec<Sighting> sightings_;
};

// Of the pairs of a landmark whose node acted later and one whose node did not.
struct PairCount {
  double all = 0;
  double won = 0;

  void add(Vec<std::pair<double, bool>>& scored) {
    sort_cancellably(scored);
    double acted = 0;
    double below = 0;
    for (size_t next = 0; next < scored.size();) {
      std::array<double, 2> tied{};
      for (const double score = scored[next].first; next < scored.size() && scored[next].first == score; ++next) {
        ++tied[scored[next].second ? 1 : 0];
      }
      won += tied[1] * (below + tied[0] / 2);
      below += tied[0];
      acted += tied[1];
    }
    all += acted * below;
  }
};

}  // namespace

Forecasts forecast_exposures(const Trial& trial, double cut, Span<NodeId> nodes) {
  const Outlook outlook(trial.model, trial.log, trial.catalog, trial.end);
  const Moments moments = outlook.moments(Sight::kAhead, followers_per_action(trial, nodes), 0, cut);
  const Weights& weights = trial.model.derived<Weights>();
  const size_t grain = keys_per_task(nodes.size());
  Vec<Forecasts> parts((nodes.size() + grain - 1) / grain);
  PerWorker<Forecaster> forecasters;
  parallel_ranges(nodes.size(), grain, [&](size_t begin, size_t end) {
    for (const NodeId node : nodes.subspan(begin, end - begin)) {
      forecasters.local(trial, outlook, moments, weights).add_node(node, cut, parts[begin / grain]);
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

std::optional<double> concurrent_auc(Span<Landmark> landmarks, const std::function<double(const Landmark&)>& score_of,
                                     size_t most_slices) {
  constexpr size_t kSmallestSlice = 20;
  const size_t slice = std::max(kSmallestSlice, (landmarks.size() + most_slices - 1) / most_slices);
  PairCount pairs;
  Vec<std::pair<double, bool>> scored;
  for (size_t place = 0; place < landmarks.size(); ++place) {
    checkpoint();
    scored.emplace_back(score_of(landmarks[place]), landmarks[place].acts_later);
    const bool is_last = place + 1 == landmarks.size();
    if (is_last || (scored.size() >= slice && landmarks[place + 1].time > landmarks[place].time)) {
      pairs.add(scored);
      scored.clear();
    }
  }
  return pairs.all == 0 ? std::nullopt : std::optional(pairs.won / pairs.all);
}

}  // namespace influence
