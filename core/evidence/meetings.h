// Where both ends of an edge acted on the same item, found for one target at a time.
//
// An edge costs about the shorter of the histories of its two ends, so no hub or viral item makes the cost quadratic.
#pragma once

#include "core/evidence/action_log.h"
#include "core/graph/graph.h"

namespace influence {

// Two first actions on one item, as entries of the log.
struct Meeting {
  uint32_t entry;  // the target's
  EdgeId edge;
  uint32_t source_entry;
};

class MeetingFinder {
 public:
  MeetingFinder(const Graph& graph, const ActionLog& log);

  // Calls visit(meetings) for each of the target's items that has any, in order, with ascending edges. From any thread.
  template <class Visit>
  void for_each_item(NodeId target, const Visit& visit) {
    const Span<Meeting> all = find(target);
    for (size_t begin = 0, end = 0; begin < all.size(); begin = end) {
      checkpoint();
      while (end < all.size() && all[end].entry == all[begin].entry) ++end;
      visit(all.subspan(begin, end - begin));
    }
  }

 private:
  // One node's items are marked, and those of its neighbours scanned.
  struct Scratch {
    explicit Scratch(uint32_t items) : is_marked(items), entry_of(items) {}

    Vec<bool> is_marked;  // by item, in bits so that it stays in the cache
    Vec<uint32_t> entry_of;
    Vec<Meeting> found, sorted;
    Vec<uint32_t> next;
  };

  bool scans_target(NodeId source, NodeId target) const;
  void mark(Scratch& scratch, NodeId node, bool value) const;
  Span<Meeting> find(NodeId target);

  const Graph& graph_;
  const ActionLog& log_;
  PerWorker<Scratch> scratches_;
  Lists<Meeting> from_sources_;  // by target: those of the edges whose source has much the longer history
};

}  // namespace influence
