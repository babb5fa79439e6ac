// The items that both ends of an edge acted on.
//
// Every other item of an edge's source is an exposure that the target did not adopt, so the learners count those from
// the source's profile and never visit them.
#pragma once

#include "core/evidence/exposure_rule.h"
#include "core/graph/graph.h"

namespace influence {

struct Overlap {
  ItemId item;
  uint32_t edge : 31;
  // The source shares the credit for an adoption. Otherwise it takes no part in the target's exposure.
  uint32_t is_parent : 1;
};

// By target, and then by ascending item and edge.
using Overlaps = Lists<Overlap>;

// An edge costs about the shorter of the histories of its two ends.
Overlaps find_overlaps(const Graph& graph, const ActionLog& log, double max_delay);

// Calls visit(item, overlaps, parents) for each adoption in one target's list: an item that has a parent.
template <class Visit>
void for_each_adoption(Span<Overlap> list, const Visit& visit) {
  for (size_t begin = 0, end = 0; begin < list.size(); begin = end) {
    checkpoint();
    uint32_t parents = 0;
    for (; end < list.size() && list[end].item == list[begin].item; ++end) parents += list[end].is_parent;
    if (parents > 0) visit(list[begin].item, list.subspan(begin, end - begin), parents);
  }
}

// For each item, its adoptions.
Vec<uint32_t> count_adoptions(const Overlaps& overlaps, uint32_t item_count);

}  // namespace influence
