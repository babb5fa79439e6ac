// Contract: how much credit each edge, item, strength and bin of delays should get under the current factors.
// Method: all that each source's actions could cause, from prefix sums, less what each target's own actions cut short.
#include "core/base/build_lists.h"
#include "core/learn/pooled/influence_fit.h"
#include "core/learn/pooled/shared_sums.h"

namespace influence {

struct InfluenceFit::Exposing {
  struct Scratch {
    explicit Scratch(const Vec<double>& strength) : by_feature(strength.size()), matcher(strength) {}

    // For one source: the match of its actions with a feature, and the weight of its edges into those interested.
    struct Feature {
      double actions = 0, edges = 0;
    };
    Vec<Feature> by_feature;
    Vec<FeatureId> touched;
    Vec<double> times, before, changes;  // by place among its actions
    NodeMatcher matcher;
    // For one target.
    struct Edge {
      double lost = 0, kept = 0;
    };
    Vec<Edge> by_edge;
  };

  PerWorker<Scratch> scratches;
  SharedSums by_item, kept_by_item, matched_by_item, by_feature, kept_by_feature;
};

// Within a window, an edge is taken to see the source's features in their overall proportions.
void InfluenceFit::expose_source(NodeId source, Exposing& exposing, CoverSum& delays) {
  const Lists<Action>& first = facts_.log().first;
  const Span<uint32_t> entries = Span<uint32_t>(by_time_).subspan(first.begin(source), first.length(source));
  if (out_edges_.length(source) == 0 || entries.empty()) return;
  Exposing::Scratch& scratch = exposing.scratches.local(strength_);
  Vec<Exposing::Scratch::Feature>& by_feature = scratch.by_feature;
  Vec<FeatureId>& touched = scratch.touched;
  Vec<double>& times = scratch.times;
  Vec<double>& before = scratch.before;
  Vec<double>& changes = scratch.changes;
  const FrozenLists<FeatureId>& interests = facts_.network.interests;
  times.clear();
  before.assign(1, 0);
  for (const uint32_t entry : entries) {
    checkpoint();
    const auto [item, time] = first.values[entry];
    const double weight = items_[item].value * delays_.mass(facts_.cover(time));
    times.push_back(double{time});
    before.push_back(before.back() + weight);
    for (const FeatureId feature :
         interests.values.empty() || weight == 0 ? Span<FeatureId>() : facts_.features_of(entry)) {
      if (by_feature[feature].actions == 0) {
        touched.push_back(feature);
        by_feature[feature].edges = 0;
      }
      by_feature[feature].actions += weight * items_.dilution(item) * strength_[feature];
    }
  }

  changes.assign(entries.size() + 1, 0);
  const double all = before.back() + 1e-300;
  follow_entries(out_edges_, source, interests, &OutEdge::target, [&](uint32_t position) {
    const auto [target, edge] = out_edges_.values[position];
    if (position + 8 < out_edges_.values.size()) {
      const OutEdge ahead = out_edges_.values[position + 8];
      __builtin_prefetch(&edges_[ahead.edge], 1);
      __builtin_prefetch(&targets_[ahead.target]);
      __builtin_prefetch(&facts_.windows[ahead.target]);
    }
    const auto [from, until] = facts_.window(edge, target);
    const size_t begin = from <= times.front() ? 0 : std::ranges::lower_bound(times, from) - times.begin();
    const size_t end = until >= times.back() ? times.size() : std::ranges::upper_bound(times, until) - times.begin();
    const double factor = edge_factor(edge, source, target);
    const double seen = begin < end ? (before[end] - before[begin]) / all : 0;
    double matched = 0;
    // Without a branch, which could not be predicted. What it adds to other features is never read.
    for (const FeatureId feature : interests[target]) {
      matched += by_feature[feature].actions;
      by_feature[feature].edges += factor * seen;
    }
    edges_[edge].expected = static_cast<float>(factor * seen * (all + matched));
    changes[begin] += factor;
    changes[std::max(begin, end)] -= factor;
  });

  const SharedSums::Adder by_item = exposing.by_item.adder();
  const SharedSums::Adder matched_by_item = exposing.matched_by_item.adder();
  double weight = 0;
  for (size_t place = 0; place < entries.size(); ++place) {
    checkpoint();
    const ItemId item = first.values[entries[place]].item;
    double matched = 0;
    for (const FeatureId feature : touched.empty() ? Span<FeatureId>() : facts_.features_of(entries[place])) {
      if (by_feature[feature].actions > 0)
        matched += strength_[feature] * by_feature[feature].edges * items_.dilution(item);
    }
    const double out = std::max(weight += changes[place], 0.0) + matched;
    const LagBins::Cover cover = facts_.cover(times[place]);
    matched_by_item.add(item, matched * items_[item].value * delays_.mass(cover));
    delays.add(cover, out * items_[item].value);
    by_item.add(item, out * items_[item].value * delays_.mass(cover));
  }
  const SharedSums::Adder by_strength = exposing.by_feature.adder();
  for (const FeatureId feature : touched) {
    const auto [actions, edges] = std::exchange(by_feature[feature], {});
    by_strength.add(feature, actions * edges);
  }
  touched.clear();
}

// Once a node has acted, a live edge can no longer show. But an edge that caused the action has had its whole trial,
// and under LT so have the others, since only one can be live.
void InfluenceFit::cut_short(NodeId target, Exposing& exposing, CoverSum& delays) {
  const Lists<Action>& first = facts_.log().first;
  if (neighbours_.begin(first.begin(target)) == neighbours_.begin(first.end(target))) return;
  Exposing::Scratch& scratch = exposing.scratches.local(strength_);
  NodeMatcher& matcher = scratch.matcher;
  const SharedSums::Adder by_item = exposing.by_item.adder();
  const SharedSums::Adder by_feature = exposing.by_feature.adder();
  const SharedSums::Adder matched_by_item = exposing.matched_by_item.adder();
  const SharedSums::Adder kept_by_item = exposing.kept_by_item.adder();
  const SharedSums::Adder kept_by_feature = exposing.kept_by_feature.adder();
  const EdgeId first_edge = graph_.sources.begin(target);
  scratch.by_edge.assign(graph_.in_degree(target), {});
  matcher.load(facts_.network.interests[target]);
  for (uint32_t entry = first.begin(target); entry < first.end(target); ++entry) {
    if (neighbours_.length(entry) == 0) continue;
    checkpoint();
    const ItemId item = first.values[entry].item;
    const double match = matcher.match(facts_.features_of(entry)) * items_.dilution(item);
    const double by_any = diffusion_ == Diffusion::kLinearThreshold ? credit_of(entry) : 0;
    const double shared = double{targets_[target].value} * items_[item].value * (1 + match);
    double lost = 0;
    double kept = 0;
    for (const auto& [edge, credit, count, lag, last_bin] : neighbours_[entry]) {
      const bool is_late = lag == Neighbour::kTooLate;
      const double factor = shared * sources_[graph_.source(edge)].value * edges_[edge].value;
      const LagBins::Cover shown{last_bin, 0.5};
      double amount = 0;
      if (is_late || lag < last_bin) {
        const double unknown = is_late ? count : std::max(0.0, count - std::max<double>(credit, count * by_any));
        const LagBins::Cover tried{is_late ? uint8_t{0} : lag, is_late ? 0 : lag == 0 ? 1 : 0.5};
        amount = unknown * factor * (delays_.mass(shown) - delays_.mass(tried));
        delays.add(shown, -unknown * factor);
        delays.add(tried, unknown * factor);
      }
      const double rest = std::max(count * factor * delays_.mass(shown) - amount, 0.0);
      scratch.by_edge[edge - first_edge].lost += amount;
      scratch.by_edge[edge - first_edge].kept += rest;
      lost += amount;
      kept += rest;
    }
    by_item.add(item, -lost);
    kept_by_item.add(item, kept);
    matched_by_item.add(item, -lost * match / (1 + match));
    for (const FeatureId& feature : match > 0 ? facts_.features_of(entry) : Span<FeatureId>()) {
      const double share = matcher.match({&feature, 1}) * items_.dilution(item) / (1 + match);
      if (share == 0) continue;
      by_feature.add(feature, -lost * share);
      kept_by_feature.add(feature, kept * share);
    }
  }
  for (size_t place = 0; place < scratch.by_edge.size(); ++place) {
    float& expected = edges_[first_edge + place].expected;
    expected = static_cast<float>(std::max(expected - scratch.by_edge[place].lost, scratch.by_edge[place].kept));
  }
}

void InfluenceFit::measure_exposures() {
  const size_t items = items_.size();
  Exposing exposing{{},
                    SharedSums(items),
                    SharedSums(items),
                    SharedSums(items),
                    SharedSums(strengths_.size()),
                    SharedSums(strengths_.size())};
  const auto whole = sum_over_keys<CoverSum>(facts_.node_count(),
                                             [&](NodeId node, CoverSum& sum) { expose_source(node, exposing, sum); });
  const auto lost =
      sum_over_keys<CoverSum>(facts_.node_count(), [&](NodeId node, CoverSum& sum) { cut_short(node, exposing, sum); });
  // Few actions of a log are early enough to show the longest delays, and those few must not decide their mass.
  constexpr double kLeastShown = 0.05;
  const ByBin shown = whole.by_bin();
  exposures_ = lost.by_bin();
  for (size_t bin = 0; bin < kLagBins; ++bin)
    exposures_[bin] = std::max(shown[bin] + exposures_[bin], kLeastShown * shown[0]);

  // The sums are rough about features, so they may not fall below the exposures that were visited.
  const auto set_expected = [](Multipliers& family, SharedSums& sums, SharedSums& kept) {
    sums.for_each([&](size_t member, float sum) { family[member].expected = sum; });
    kept.for_each([&](size_t member, float sum) { family[member].expected = std::max(family[member].expected, sum); });
  };
  set_expected(items_, exposing.by_item, exposing.kept_by_item);
  set_expected(strengths_, exposing.by_feature, exposing.kept_by_feature);
  exposing.matched_by_item.for_each(
      [&](size_t item, float sum) { items_.matched(item).expected = std::min(sum, items_[item].expected); });
  const double total = items_.total_expected();
  for (FeatureId feature = 0; feature < strengths_.size() && total > 0; ++feature) {
    strengths_[feature].expected = static_cast<float>(strengths_[feature].expected / total);
  }
}

}  // namespace influence
