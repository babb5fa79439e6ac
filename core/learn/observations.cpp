// An edge's exposures are its source's items, less its overlaps, plus the adoptions that it is a parent of.
#include "core/learn/observations.h"

#include <cmath>

#include "core/base/build_lists.h"
#include "core/model/message.h"

namespace influence {
namespace {

// Finds the features that a source has acted on among the interests of its targets.
class TallyIndex {
 public:
  explicit TallyIndex(uint32_t features) : place_(features) {}

  void load(Span<Tally<uint32_t>> tallies) {
    for (const auto& tally : tallies_) place_[tally.feature] = 0;
    tallies_ = tallies;
    for (uint32_t place = 0; place < tallies_.size(); ++place) place_[tallies_[place].feature] = place + 1;
  }

  // Calls visit(place) for each tally among the interests, counting from 1, and perhaps with 0 for other interests.
  // Takes about the time of the shorter list.
  template <class Visit>
  void join(Span<FeatureId> interests, const Visit& visit) const {
    constexpr size_t kSearchCost = 32;
    if (interests.size() <= kSearchCost * tallies_.size()) {
      for (const FeatureId feature : interests) visit(place_[feature]);
      return;
    }
    for (uint32_t place = 0; place < tallies_.size(); ++place) {
      if (std::ranges::binary_search(interests, tallies_[place].feature)) visit(place + 1);
    }
  }

 private:
  Span<Tally<uint32_t>> tallies_;
  Vec<uint32_t> place_;  // by feature
};

}  // namespace

Observations::Observations(const Network& network, const Evidence& evidence, const Catalog& catalog, Span<float> slack)
    : network_(network), evidence_(evidence), catalog_(catalog) {
  list_adoptions();
  list_matches(slack);
  const Graph& graph = network.graph;
  matchable_ = group_by_key<OutEdge>(graph.node_count(), [&](const auto& add) {
    for (NodeId target = 0; target < graph.node_count(); ++target) {
      if (network.interests.length(target) == 0) continue;
      for (const EdgeId edge : edges_into(graph, target)) add(graph.source(edge), OutEdge{target, edge});
    }
  });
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
  const FrozenLists<FeatureId>& interests = network_.interests;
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

// Calls visit(source, index, values) for each source that can match, with its tallies loaded and with a 0 for each
// place that the index can name.
template <class Visit>
void Observations::join_interests(const Visit& visit) const {
  PerWorker<TallyIndex> indexes;
  PerWorker<Vec<double>> all_values;
  for_each_key(matchable_.count(), [&](NodeId source) {
    const Span<Tally<uint32_t>> tallies = evidence_.profiles.counts[source];
    if (matchable_.length(source) == 0 || tallies.empty()) return;
    TallyIndex& index = indexes.local(catalog_.feature_count);
    index.load(tallies);
    Vec<double>& values = all_values.local();
    values.assign(tallies.size() + 1, 0);
    visit(source, index, values);
  });
}

void Observations::sum_matches(Span<double> strength, Matches& matches) const {
  const FrozenLists<FeatureId>& interests = network_.interests;
  matches.by_adoption.resize(count());
  matches.by_edge.assign(network_.graph.edge_count(), 0);
  join_interests([&](NodeId source, const TallyIndex& index, Vec<double>& values) {
    std::ranges::transform(evidence_.profiles.counts[source], values.begin() + 1,
                           [&](const Tally<uint32_t>& tally) { return strength[tally.feature] * tally.amount; });
    follow_entries(matchable_, source, interests, &OutEdge::target, [&](uint32_t entry) {
      double sum = 0;
      index.join(interests[matchable_.values[entry].target], [&](uint32_t place) { sum += values[place]; });
      matches.by_edge[matchable_.values[entry].edge] = static_cast<float>(sum);
    });
  });

  PerWorker<NodeMatcher> matchers;
  for_each_key(interests.count(), [&](NodeId target) {
    if (interests.length(target) == 0 || evidence_.overlaps.length(target) == 0) return;
    NodeMatcher& matcher = matchers.local(strength);
    matcher.load(interests[target]);
    uint32_t adoption = first_adoption[target];
    for_each_item(evidence_.overlaps[target], [&](Span<Overlap> neighbours, uint32_t parent_count) {
      const double counted = matcher.match(catalog_.features[neighbours.front().item]);
      const double match = parent_count == 0 ? 0 : matcher.match(matched[adoption]);
      if (parent_count > 0) matches.by_adoption[adoption++] = static_cast<float>(match);
      for (const Overlap& neighbour : neighbours) {
        float& sum = matches.by_edge[neighbour.edge];
        sum = static_cast<float>(std::max(0.0, sum + (neighbour.is_parent * match - counted)));
      }
    });
  });
}

Vec<double> Observations::sum_boosts(Span<float> boost) const {
  const FrozenLists<FeatureId>& interests = network_.interests;
  const Lists<Tally<uint32_t>>& counts = evidence_.profiles.counts;
  Vec<float> by_tally(counts.values.size());
  join_interests([&](NodeId source, const TallyIndex& index, Vec<double>& values) {
    follow_entries(matchable_, source, interests, &OutEdge::target, [&](uint32_t entry) {
      const double own = boost[matchable_.values[entry].edge];
      index.join(interests[matchable_.values[entry].target], [&](uint32_t place) { values[place] += own; });
    });
    std::copy(values.begin() + 1, values.end(), by_tally.begin() + counts.begin(source));
  });
  Vec<double> total(catalog_.feature_count);
  for (size_t entry = 0; entry < by_tally.size(); ++entry) {
    checkpoint();
    total[counts.values[entry].feature] += double{by_tally[entry]} * counts.values[entry].amount;
  }

  Vec<double> is_interest(catalog_.feature_count);
  for (NodeId target = 0; target < interests.count(); ++target) {
    if (interests.length(target) == 0 || evidence_.overlaps.length(target) == 0) continue;
    for (const FeatureId feature : interests[target]) is_interest[feature] = 1;
    uint32_t adoption = first_adoption[target];
    for_each_item(evidence_.overlaps[target], [&](Span<Overlap> neighbours, uint32_t parent_count) {
      double of_all = 0;
      double of_parents = 0;
      for (const Overlap& neighbour : neighbours) {
        of_all += boost[neighbour.edge];
        of_parents += neighbour.is_parent * double{boost[neighbour.edge]};
      }
      for (const FeatureId feature : catalog_.features[neighbours.front().item])
        total[feature] -= is_interest[feature] * of_all;
      if (parent_count == 0) return;
      for (const FeatureId feature : matched[adoption++]) total[feature] += of_parents;
    });
    for (const FeatureId feature : interests[target]) is_interest[feature] = 0;
  }
  for (double& sum : total) sum = std::max(sum, 0.0);
  return total;
}

}  // namespace influence
