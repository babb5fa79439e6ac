// An edge's exposures are its source's items, less its overlaps, plus the adoptions that it is a parent of.
#include "core/learning/observations.h"

#include <cmath>

#include "core/log/build_lists.h"

namespace influence {
namespace {

// Calls visit(feature, count) for at least those tallies whose feature is among `wanted`, in about the time of the
// shorter list.
template <class Visit>
void visit_tallies(Span<Tally<uint32_t>> tallies, Span<FeatureId> wanted, const Visit& visit) {
  constexpr size_t kSearchCost = 32;
  checkpoint();
  if (tallies.size() <= kSearchCost * wanted.size()) {
    for (const auto& [feature, count] : tallies) visit(feature, count);
    return;
  }
  for (const FeatureId feature : wanted) {
    const auto found = std::ranges::lower_bound(tallies, feature, {}, &Tally<uint32_t>::feature);
    if (found != tallies.end() && found->feature == feature) visit(feature, found->amount);
  }
}

}  // namespace

Observations::Observations(const Network& network, const Evidence& evidence, const Catalog& catalog, Span<float> slack)
    : network_(network), evidence_(evidence), catalog_(catalog) {
  list_adoptions();
  list_matches(slack);
}

void Observations::list_adoptions() {
  const Graph& graph = network_.graph;
  exposures.resize(graph.edge_count());
  first_adoption.resize(size_t{graph.node_count()} + 1);
  parents.values.reserve(std::ranges::count_if(evidence_.overlaps.values, [](Overlap one) { return one.is_parent; }));
  for (NodeId target = 0; target < graph.node_count(); ++target) {
    for (const EdgeId edge : edges_into(graph, target)) {
      exposures[edge] = evidence_.profiles.items[graph.source(edge)];
    }
    checkpoint();
    for_each_item(evidence_.overlaps[target], [&](Span<Overlap> neighbours, uint32_t parent_count) {
      for (const Overlap& neighbour : neighbours) {
        if (neighbour.is_parent) {
          parents.values.push_back(neighbour.edge);
        } else {
          --exposures[neighbour.edge];
        }
      }
      if (parent_count > 0) parents.close_list();
    });
    first_adoption[target + 1] = count();
  }
}

void Observations::list_matches(Span<float> slack) {
  matched.offsets.resize(size_t{count()} + 1);
  PerWorker<Vec<float>> all_slacks;  // by feature: 0 unless it interests the target
  const Lists<FeatureId>& interests = network_.interests;
  const Lists<FeatureId>& features = catalog_.features;
  Lists<FeatureId> by_target = build_lists<FeatureId>(interests.count(), [&](NodeId target, Vec<FeatureId>& list) {
    uint32_t adoption = first_adoption[target];
    if (adoption == first_adoption[target + 1] || interests.length(target) == 0) return;
    Vec<float>& own = all_slacks.local(catalog_.feature_count);
    for (uint32_t entry = interests.begin(target); entry < interests.end(target); ++entry) {
      own[interests.values[entry]] = slack.empty() ? HUGE_VALF : slack[entry];
    }
    for_each_adoption(evidence_.overlaps[target], [&](ItemId item, Span<Overlap>, uint32_t) {
      const size_t before = list.size();
      for (uint32_t entry = features.begin(item); entry < features.end(item); ++entry) {
        if (catalog_.share(entry) < own[features.values[entry]]) list.push_back(features.values[entry]);
      }
      matched.offsets[++adoption] = static_cast<uint32_t>(list.size() - before);
    });
    for (const FeatureId feature : interests[target]) own[feature] = 0;
  });
  std::partial_sum(matched.offsets.begin(), matched.offsets.end(), matched.offsets.begin());
  matched.values = std::move(by_target.values);
}

void Observations::sum_matches(Span<double> strength, Matches& matches) const {
  Vec<float>& by_adoption = matches.by_adoption;
  Vec<float>& by_edge = matches.by_edge;
  const Graph& graph = network_.graph;
  by_adoption.resize(count());
  by_edge.resize(graph.edge_count());
  PerWorker<Vec<double>> all_strengths;  // by feature: 0 unless it interests the target
  PerWorker<Vec<double>> all_sums;       // by edge into the target
  for_each_key(graph.node_count(), [&](NodeId target) {
    const Span<FeatureId> interests = network_.interests[target];
    if (interests.empty()) return;
    const EdgeId first = graph.sources.begin(target);
    Vec<double>& own = all_strengths.local(catalog_.feature_count);
    Vec<double>& sums = all_sums.local();
    const auto match_of = [&](Span<FeatureId> features) {
      return std::accumulate(features.begin(), features.end(), 0.0,
                             [&](double sum, FeatureId feature) { return sum + own[feature]; });
    };
    for (const FeatureId feature : interests) own[feature] = strength[feature];
    sums.clear();
    for (const NodeId source : graph.sources[target]) {
      double sum = 0;
      visit_tallies(evidence_.profiles.counts[source], interests,
                    [&](FeatureId feature, uint32_t items) { sum += own[feature] * items; });
      sums.push_back(sum);
    }
    uint32_t adoption = first_adoption[target];
    for_each_item(evidence_.overlaps[target], [&](Span<Overlap> neighbours, uint32_t parent_count) {
      const double counted = match_of(catalog_.features[neighbours.front().item]);
      const double match = parent_count == 0 ? 0 : match_of(matched[adoption]);
      if (parent_count > 0) by_adoption[adoption++] = static_cast<float>(match);
      for (const Overlap& neighbour : neighbours) sums[neighbour.edge - first] += neighbour.is_parent * match - counted;
    });
    std::ranges::transform(sums, by_edge.begin() + first, [](double sum) { return std::max(sum, 0.0); });
    for (const FeatureId feature : interests) own[feature] = 0;
  });
}

Vec<double> Observations::sum_boosts(Span<float> boost) const {
  const Graph& graph = network_.graph;
  const Lists<FeatureId>& interests = network_.interests;
  Vec<float> by_interest(interests.values.size());
  PerWorker<Vec<double>> all_sums;  // by feature; only the target's interests are meaningful
  for_each_key(graph.node_count(), [&](NodeId target) {
    if (interests.length(target) == 0) return;
    Vec<double>& sums = all_sums.local(catalog_.feature_count);
    for (const FeatureId feature : interests[target]) sums[feature] = 0;
    for (const EdgeId edge : edges_into(graph, target)) {
      visit_tallies(evidence_.profiles.counts[graph.source(edge)], interests[target],
                    [&](FeatureId feature, uint32_t items) { sums[feature] += double{boost[edge]} * items; });
    }
    uint32_t adoption = first_adoption[target];
    for_each_item(evidence_.overlaps[target], [&](Span<Overlap> neighbours, uint32_t parent_count) {
      double of_all = 0;
      double of_parents = 0;
      for (const Overlap& neighbour : neighbours) {
        of_all += boost[neighbour.edge];
        of_parents += neighbour.is_parent * double{boost[neighbour.edge]};
      }
      for (const FeatureId feature : catalog_.features[neighbours.front().item]) sums[feature] -= of_all;
      if (parent_count == 0) return;
      for (const FeatureId feature : matched[adoption++]) sums[feature] += of_parents;
    });
    std::ranges::transform(interests[target], by_interest.begin() + interests.begin(target),
                           [&](FeatureId feature) { return std::max(sums[feature], 0.0); });
  });
  Vec<double> total(catalog_.feature_count);
  for (size_t entry = 0; entry < by_interest.size(); ++entry) {
    checkpoint();
    total[interests.values[entry]] += by_interest[entry];
  }
  return total;
}

}  // namespace influence
