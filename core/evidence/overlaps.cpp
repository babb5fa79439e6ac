#include "core/evidence/overlaps.h"

#include "core/base/build_lists.h"

namespace influence {
namespace {

struct Found {
  uint32_t place;  // among the target's actions
  EdgeId edge;
  Precedence precedence;
};

// Finds the overlaps of one node at a time, by marking its items and scanning those of its neighbours.
class OverlapFinder {
 public:
  OverlapFinder(const Graph& graph, const ActionLog& log, double max_delay)
      : graph_(graph), log_(log), rule_(log, max_delay), is_marked_(log.item_count), place_(log.item_count) {}

  // An edge is scanned from the end with the shorter history. Unless the difference is large that is the source, which
  // saves regrouping.
  static bool scans_target(const ActionLog& log, NodeId source, NodeId target) {
    return log.first.length(source) > 2 * size_t{log.first.length(target)} + 16;
  }

  void append_as_source(NodeId source, const Lists<OutEdge>& edges, Vec<std::pair<NodeId, Found>>& list) {
    if (edges.length(source) == 0) return;
    mark(source, true);
    follow_entries(edges, source, log_.first, &OutEdge::target, [&](uint32_t entry) {
      const auto [target, edge] = edges.values[entry];
      const Span<Action> theirs = log_.first[target];
      for (uint32_t place = 0; place < theirs.size(); ++place) {
        if (!is_marked_[theirs[place].item]) continue;
        const Action& first = own_[place_[theirs[place].item]];
        list.emplace_back(target, Found{place, edge, rule_.precedence(source, first, theirs[place].time)});
      }
    });
    mark(source, false);
  }

  // `known` is what the sources found, by ascending edge.
  void append_as_target(NodeId target, Span<Found> known, Vec<Overlap>& list) {
    if (log_.first.length(target) == 0 || graph_.in_degree(target) == 0) return;
    found_.clear();
    mark(target, true);
    follow_entries(graph_.sources, target, log_.first, std::identity(), [&](EdgeId edge) {
      for (; !known.empty() && known.front().edge == edge; known = known.subspan(1)) found_.push_back(known.front());
      const NodeId source = graph_.source(edge);
      if (scans_target(log_, source, target)) return;
      for (const Action& action : log_.first[source]) {
        if (!is_marked_[action.item]) continue;
        const uint32_t place = place_[action.item];
        found_.push_back({place, edge, rule_.precedence(source, action, own_[place].time)});
      }
    });
    mark(target, false);
    if (!found_.empty()) append_by_item(list);
  }

 private:
  void mark(NodeId node, bool value) {
    own_ = log_.first[node];
    for (uint32_t place = 0; place < own_.size(); ++place) {
      is_marked_[own_[place].item] = value;
      if (value) place_[own_[place].item] = place;
    }
  }

  // A counting sort. Neighbours that all acted too long ago make an exposure like any other, and are left out.
  void append_by_item(Vec<Overlap>& list) {
    if (rule_.has_max_delay()) {
      next_.assign(own_.size(), 0);
      for (const Found& found : found_) next_[found.place] += found.precedence == Precedence::kParent ? 1 : 0;
      std::erase_if(found_, [&](const Found& found) {
        return found.precedence == Precedence::kOnlyEarlier && next_[found.place] == 0;
      });
    }
    next_.assign(own_.size(), 0);
    for (const Found& found : found_) ++next_[found.place];
    std::exclusive_scan(next_.begin(), next_.end(), next_.begin(), list.size());
    list.resize(list.size() + found_.size());
    for (const Found& found : found_) {
      checkpoint();
      list[next_[found.place]++] = {own_[found.place].item, found.edge, found.precedence == Precedence::kParent};
    }
  }

  const Graph& graph_;
  const ActionLog& log_;
  ExposureRule rule_;
  Span<Action> own_;
  Vec<bool> is_marked_;  // by item, in bits so that it stays in the cache
  Vec<uint32_t> place_;  // by marked item: where in `own_`
  Vec<Found> found_;
  Vec<size_t> next_;  // by place
};

// For each target, the overlaps of the edges whose source has much the longer history.
Lists<Found> find_from_sources(const Graph& graph, const ActionLog& log, double max_delay,
                               PerWorker<OverlapFinder>& finders) {
  const Lists<OutEdge> edges = group_by_key<OutEdge>(graph.node_count(), [&](const auto& add) {
    for (NodeId target = 0; target < graph.node_count(); ++target) {
      checkpoint();
      if (log.first.length(target) == 0) continue;
      for (const EdgeId edge : edges_into(graph, target)) {
        if (OverlapFinder::scans_target(log, graph.source(edge), target))
          add(graph.source(edge), OutEdge{target, edge});
      }
    }
  });
  const auto by_source = build_lists<std::pair<NodeId, Found>>(graph.node_count(), [&](NodeId source, auto& list) {
    finders.local(graph, log, max_delay).append_as_source(source, edges, list);
  });
  return group_by_key<Found>(graph.node_count(), [&](const auto& add) {
    for (const auto& [target, found] : by_source.values) add(target, found);
  });
}

}  // namespace

Overlaps find_overlaps(const Graph& graph, const ActionLog& log, double max_delay) {
  if (graph.edge_count() > INT32_MAX) {
    throw Error(Fault::kLimitExceeded, "the graph has more than 2 billion edges", "Use a part of it.");
  }
  report_progress("finding adoptions");
  PerWorker<OverlapFinder> finders;
  const Lists<Found> known = find_from_sources(graph, log, max_delay, finders);
  return build_lists<Overlap>(graph.node_count(), [&](NodeId target, Vec<Overlap>& list) {
    finders.local(graph, log, max_delay).append_as_target(target, known[target], list);
  });
}

Overlaps merge_overlaps(const Overlaps& left, const Overlaps& right) {
  return build_lists<Overlap>(left.count(), [&](NodeId target, Vec<Overlap>& list) {
    std::ranges::merge(left[target], right[target], std::back_inserter(list), {}, &Overlap::item, &Overlap::item);
  });
}

Overlaps overlaps_without(const Overlaps& overlaps, Span<char> items) {
  return build_lists<Overlap>(overlaps.count(), [&](NodeId target, Vec<Overlap>& list) {
    std::ranges::copy_if(overlaps[target], std::back_inserter(list),
                         [&](const Overlap& overlap) { return items[overlap.item] == 0; });
  });
}

Vec<uint32_t> count_adoptions(const Overlaps& overlaps, uint32_t item_count) {
  Vec<uint32_t> adoptions(item_count);
  for (NodeId target = 0; target < overlaps.count(); ++target) {
    for_each_adoption(overlaps[target], [&](ItemId item, Span<Overlap>, uint32_t) { ++adoptions[item]; });
  }
  return adoptions;
}

}  // namespace influence
