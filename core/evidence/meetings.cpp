#include "core/evidence/meetings.h"

#include "core/base/build_lists.h"

namespace influence {

// Unless the difference is large the source is scanned, which saves regrouping.
bool MeetingFinder::scans_target(NodeId source, NodeId target) const {
  return log_.first.length(source) > 2 * size_t{log_.first.length(target)} + 16;
}

void MeetingFinder::mark(Scratch& scratch, NodeId node, bool value) const {
  for (uint32_t entry = log_.first.begin(node); entry < log_.first.end(node); ++entry) {
    scratch.is_marked[log_.first.values[entry].item] = value;
    if (value) scratch.entry_of[log_.first.values[entry].item] = entry;
  }
}

MeetingFinder::MeetingFinder(const Graph& graph, const ActionLog& log) : graph_(graph), log_(log) {
  report_progress("finding adoptions");
  const Lists<OutEdge> edges = group_by_key<OutEdge>(graph.node_count(), [&](const auto& add) {
    for (NodeId target = 0; target < graph.node_count(); ++target) {
      checkpoint();
      if (log.first.length(target) == 0) continue;
      for (EdgeId edge = graph.sources.begin(target); edge < graph.sources.end(target); ++edge) {
        if (scans_target(graph.source(edge), target)) add(graph.source(edge), OutEdge{target, edge});
      }
    }
  });
  const auto by_source = build_lists<std::pair<NodeId, Meeting>>(graph.node_count(), [&](NodeId source, auto& list) {
    if (edges.length(source) == 0) return;
    Scratch& scratch = scratches_.local(log.item_count);
    mark(scratch, source, true);
    follow_entries(edges, source, log.first, &OutEdge::target, [&](uint32_t place) {
      const auto [target, edge] = edges.values[place];
      for (uint32_t entry = log.first.begin(target); entry < log.first.end(target); ++entry) {
        const ItemId item = log.first.values[entry].item;
        if (scratch.is_marked[item]) list.emplace_back(target, Meeting{entry, edge, scratch.entry_of[item]});
      }
    });
    mark(scratch, source, false);
  });
  from_sources_ = group_by_key<Meeting>(graph.node_count(), [&](const auto& add) {
    for (const auto& [target, meeting] : by_source.values) add(target, meeting);
  });
}

Span<Meeting> MeetingFinder::find(NodeId target) {
  if (log_.first.length(target) == 0 || graph_.in_degree(target) == 0) return {};
  Scratch& scratch = scratches_.local(log_.item_count);
  Vec<Meeting>& found = scratch.found;
  Span<Meeting> known = std::as_const(from_sources_)[target];
  found.clear();
  mark(scratch, target, true);
  follow_entries(graph_.sources, target, log_.first, std::identity(), [&](EdgeId edge) {
    for (; !known.empty() && known.front().edge == edge; known = known.subspan(1)) found.push_back(known.front());
    const NodeId source = graph_.source(edge);
    if (scans_target(source, target)) return;
    for (uint32_t entry = log_.first.begin(source); entry < log_.first.end(source); ++entry) {
      const ItemId item = log_.first.values[entry].item;
      if (scratch.is_marked[item]) found.push_back({scratch.entry_of[item], edge, entry});
    }
  });
  mark(scratch, target, false);
  if (found.empty()) return {};

  // A counting sort.
  const uint32_t first = log_.first.begin(target);
  scratch.next.assign(log_.first.length(target), 0);
  for (const Meeting& meeting : found) ++scratch.next[meeting.entry - first];
  std::exclusive_scan(scratch.next.begin(), scratch.next.end(), scratch.next.begin(), 0U);
  scratch.sorted.resize(found.size());
  for (const Meeting& meeting : found) {
    checkpoint();
    scratch.sorted[scratch.next[meeting.entry - first]++] = meeting;
  }
  return scratch.sorted;
}

}  // namespace influence
