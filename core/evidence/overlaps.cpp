#include "core/evidence/overlaps.h"

#include "core/base/build_lists.h"
#include "core/evidence/meetings.h"

namespace influence {

Overlaps find_overlaps(const Graph& graph, const ActionLog& log, double max_delay) {
  if (graph.edge_count() > INT32_MAX) {
    throw Error(Fault::kLimitExceeded, "the graph has more than 2 billion edges", "Use a part of it.");
  }
  const ExposureRule rule(log, max_delay);
  MeetingFinder finder(graph, log);
  return build_lists<Overlap>(graph.node_count(), [&](NodeId target, Vec<Overlap>& list) {
    finder.for_each_item(target, [&](Span<Meeting> meetings) {
      const Action& own = log.first.values[meetings[0].entry];
      const auto precedence = [&](const Meeting& meeting) {
        return rule.precedence(graph.source(meeting.edge), log.first.values[meeting.source_entry], own.time);
      };
      // Neighbours that all acted too long ago make an exposure like any other, and are left out.
      const bool keeps_earlier =
          !rule.has_max_delay() || std::ranges::count(meetings, Precedence::kParent, precedence) > 0;
      for (const Meeting& meeting : meetings) {
        const Precedence kind = precedence(meeting);
        if (kind != Precedence::kOnlyEarlier || keeps_earlier)
          list.push_back({own.item, meeting.edge, kind == Precedence::kParent});
      }
    });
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
