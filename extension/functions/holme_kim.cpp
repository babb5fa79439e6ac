// calt_holme_kim.
#include "core/graph/holme_kim.h"

#include "extension/postgres/call.h"

namespace influence::pg {

INFLUENCE_FUNCTION(calt_holme_kim) {
  constexpr int64_t kMostLinks = 1000;
  constexpr int64_t kMostPairs = 50'000'000;
  const int64_t links = call.count("links", 1, kMostLinks);
  const int64_t nodes = call.count("nodes", links + 1, kMostPairs / links);
  const Lists<NodeId> earlier =
      generate_holme_kim(nodes, links, call.real("triangle_probability", {0, 1}), call.random_seed());
  for (NodeId node = 0; node < earlier.count(); ++node) {
    for (const NodeId other : earlier[node]) {
      call.emit({node + 1, other + 1});
      call.emit({other + 1, node + 1});
    }
  }
}

}  // namespace influence::pg
