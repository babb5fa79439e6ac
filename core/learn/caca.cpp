#include "core/learn/caca.h"

#include "core/base/build_lists.h"
#include "core/evidence/match_moments.h"
#include "core/evidence/overlaps.h"
#include "core/model/message.h"

namespace influence {
namespace {

struct FittedWeights {
  Vec<double> base, boost;  // by edge
};

// Leaves C3, the credit of each edge, in `base`, and C1, the credit times the match, in `boost`.
void assign_credit(const ModelData& model, const Overlaps& overlaps, const Catalog& catalog, FittedWeights& weights) {
  weights.base.assign(model.graph.edge_count(), 0);
  weights.boost.assign(model.graph.edge_count(), 0);
  PerWorker<NodeMatcher> matchers;
  for_each_key(model.graph.node_count(), [&](NodeId target) {
    NodeMatcher& matcher = matchers.local(model.strength);
    matcher.load(model.interests[target]);
    for_each_adoption(overlaps[target], [&](ItemId item, Span<Overlap> neighbours, uint32_t parents) {
      const double match = matcher.match(catalog.features[item]);
      const double credit = 1.0 / parents;
      for (const Overlap& neighbour : neighbours) {
        if (!neighbour.is_parent) continue;
        weights.base[neighbour.edge] += credit;
        weights.boost[neighbour.edge] += credit * match;
      }
    });
  });
}

// Least squares, with the variance in whole numbers so that a match that never varies gives exactly q = 0.
EdgeWeight regress(uint32_t items, double credit, double matched_credit, const MatchMoments& moments) {
  const __uint128_t scaled_squares = __uint128_t{items} * moments.squares;
  const __uint128_t squared_sum = __uint128_t{moments.sum} * moments.sum;
  const auto sum = static_cast<double>(moments.sum);
  const double boost = scaled_squares <= squared_sum ? 0
                                                     : (items * matched_credit - sum * credit) /
                                                           static_cast<double>(scaled_squares - squared_sum);
  return {std::clamp((credit - boost * sum) / items, 0.0, 1.0), std::clamp(boost, 0.0, 1.0)};
}

}  // namespace

Vec<uint32_t> fit_caca(ModelData& model, const History& history) {
  const Graph& graph = model.graph;
  const Overlaps overlaps = find_overlaps(graph, history.log, history.max_delay);
  model.strength = Vec<double>(history.catalog.feature_count, 1);
  FittedWeights weights;
  assign_credit(model, overlaps, history.catalog, weights);

  // An edge without credit has b = q = 0 whatever its moments.
  const auto for_each_credited = [&](const auto& visit) {
    for (NodeId target = 0; target < graph.node_count(); ++target) {
      checkpoint();
      for (EdgeId edge = graph.sources.begin(target); edge < graph.sources.end(target); ++edge) {
        if (weights.base[edge] > 0) visit(graph.source(edge), target, edge);
      }
    }
  };
  const Lists<NodeId> targets = group_by_key<NodeId>(graph.node_count(), [&](const auto& add) {
    for_each_credited([&](NodeId source, NodeId target, EdgeId /*edge*/) { add(source, target); });
  });
  const bool is_blind = model.interests.values.empty();
  const Vec<MatchMoments> moments = is_blind ? Vec<MatchMoments>(targets.values.size())
                                             : match_moments(history.log, history.catalog, model.interests, targets);

  Vec<uint32_t> next = targets.offsets;
  for_each_credited([&](NodeId source, NodeId /*target*/, EdgeId edge) {
    const EdgeWeight weight =
        regress(history.log.first.length(source), weights.base[edge], weights.boost[edge], moments[next[source]++]);
    weights.base[edge] = weight.base;
    weights.boost[edge] = weight.boost;
  });
  model.base = std::move(weights.base);
  if (!is_blind) model.boost = std::move(weights.boost);
  return count_adoptions(overlaps, history.log.item_count);
}

}  // namespace influence
