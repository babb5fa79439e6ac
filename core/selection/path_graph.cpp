#include "core/selection/path_graph.h"

#include "core/base/sort.h"

namespace influence {

PathGraph::PathGraph(const Campaign& campaign, const Message& message, Span<FeatureId> candidates, size_t picks)
    : campaign_(campaign),
      weights_(campaign.model.derived<Weights>()),
      out_edges_(campaign.model.derived<OutEdges>()),
      roles_(campaign.model.features.size()),
      picks_(picks),
      has_equal_strengths_(std::ranges::adjacent_find(campaign.model.strength, std::not_equal_to()) ==
                           campaign.model.strength.end()),
      sketches_suffice_(has_equal_strengths_ && roles_.size() <= Sketch::kBits),
      nodes_(campaign.model) {
  for (const FeatureId feature : candidates) roles_[feature] = Role::kCandidate;
  for (const FeatureId feature : message) roles_[feature] = Role::kInMessage;
}

PathNode& PathGraph::node(NodeId id) {
  return nodes_.get(id, [this](PathNode& node) { describe(node); });
}

void PathGraph::describe(PathNode& node) {
  const Model& model = campaign_.model;
  const Span<FeatureId> interests = weights_.responds(node.id) ? model.interests[node.id] : Span<FeatureId>();
  Arena& arena = nodes_.arena();
  FeatureId* open = arena.make<FeatureId>(interests.size());
  size_t count = 0;
  double strongest = 0;
  double total = 0;
  for (const FeatureId feature : interests) {
    if (roles_[feature] == Role::kInMessage) node.match += model.strength[feature];
    if (roles_[feature] != Role::kCandidate) continue;
    open[count++] = feature;
    total += model.strength[feature];
    strongest = std::max(strongest, model.strength[feature]);
  }
  node.interests = {open, count};
  node.raised = arena.make<Weights::Into>(variants(node));
  node.raised_inflow = arena.make<double>(variants(node));
  std::fill_n(node.raised_inflow, variants(node), 0);
  node.value = campaign_.value(node.id);
  node.ceiling =
      weights_.at_most(node.id, node.match, node.match + std::min(total, strongest * static_cast<double>(picks_)));
  reweigh(node);
}

void PathGraph::reweigh(PathNode& node) const {
  const Vec<double>& strength = campaign_.model.strength;
  node.now = weights_.into(node.id, node.match);
  node.features = {};
  double strongest = 0;
  for (const FeatureId feature : node.interests) {
    node.features.add(feature);
    strongest = std::max(strongest, strength[feature]);
  }
  for (size_t variant = 0; variant < variants(node); ++variant) {
    node.raised[variant] = weights_.into(node.id, node.match + strength[node.interests[variant]]);
  }
  node.at_most = weights_.at_most(node.id, node.match, node.match + strongest);
}

void PathGraph::add_up(PathRow& row) {
  Sketch features;
  double total = 0;
  double total_at_most = 0;
  for (const PathEdge& edge : row.edges) {
    const PathNode& target = *edge.target;
    features |= target.features;
    total += edge.weight * target.value;
    total_at_most += target.at_most(edge.id) * target.value;
  }
  row.features = features;
  row.total = total;
  row.total_at_most = total_at_most;
}

PathRow& PathGraph::make_row(PathNode& source) {
  const Span<OutEdge> out_edges = out_edges_[source.id];
  Arena& arena = nodes_.arena();
  PathRow* row = arena.make<PathRow>();
  PathEdge* edges = arena.make<PathEdge>(out_edges.size());
  row->place = arena.make<uint32_t>(out_edges.size());
  row->blocked_mass = arena.make<uint64_t>(out_edges.size());

  // Positive floats sort like their bits. The keys borrow the space of the blocked masses.
  std::span keys(row->blocked_mass, out_edges.size());
  size_t count = 0;
  auto seed = campaign_.seeds.begin();
  for (uint32_t position = 0; position < out_edges.size(); ++position) {
    const auto [target, id] = out_edges[position];
    seed = std::lower_bound(seed, campaign_.seeds.end(), target);
    row->place[position] = UINT32_MAX;
    if (seed != campaign_.seeds.end() && *seed == target) continue;
    const double ceiling = node(target).ceiling(id);
    if (ceiling == 0) continue;
    const float rounded_up = std::max(static_cast<float>(ceiling * (1 + 1e-6)), std::numeric_limits<float>::min());
    keys[count++] = uint64_t{~std::bit_cast<uint32_t>(rounded_up)} << 32 | position;
  }
  sort_cancellably(keys.first(count));
  for (uint32_t place = 0; place < count; ++place) {
    const auto position = static_cast<uint32_t>(keys[place]);
    const auto [target, id] = out_edges[position];
    PathNode& reached = node(target);
    edges[place] = {reached.now(id), &reached, id, std::bit_cast<float>(~static_cast<uint32_t>(keys[place] >> 32))};
    row->place[position] = place;
    row->targets.add(target);
  }
  std::ranges::fill(keys, 0);
  row->edges = {edges, count};
  add_up(*row);

  PathRow* first = nullptr;
  return source.row.compare_exchange_strong(first, row) ? *row : *first;
}

const PathEdge* PathGraph::find_edge(const PathNode& source, const PathRow& row, NodeId target) const {
  const Span<OutEdge> out_edges = out_edges_[source.id];
  const auto found = std::ranges::lower_bound(out_edges, target, {}, &OutEdge::target);
  if (found == out_edges.end() || found->target != target) return nullptr;
  const uint32_t place = row.place[found - out_edges.begin()];
  return place == UINT32_MAX ? nullptr : &row.edges[place];
}

void PathGraph::add_feature(FeatureId feature) {
  constexpr size_t kNodesPerTask = 512;
  roles_[feature] = Role::kInMessage;
  const Span<PathNode*> all = nodes();
  parallel_ranges(all.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    for (PathNode* node : all.subspan(begin, end - begin)) {
      node->has_changed = node->features.may_have(feature) && std::ranges::binary_search(node->interests, feature);
      if (!node->has_changed) continue;
      node->interests = {node->interests.begin(), std::remove(node->interests.begin(), node->interests.end(), feature)};
      node->match += campaign_.model.strength[feature];
      reweigh(*node);
    }
  });
  parallel_ranges(all.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    for (const PathNode* node : all.subspan(begin, end - begin)) {
      PathRow* row = node->row.load(std::memory_order_relaxed);
      if (row == nullptr || !row->features.may_have(feature)) continue;
      checkpoint();
      bool has_changed = false;
      for (PathEdge& edge : row->edges) {
        if (!edge.target->has_changed) continue;
        edge.weight = edge.target->now(edge.id);
        has_changed = true;
      }
      if (has_changed) add_up(*row);
    }
  });
}

}  // namespace influence
