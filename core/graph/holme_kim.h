#pragma once

#include "core/graph/ids.h"

namespace influence {

// A Holme-Kim graph, scale-free and rich in triangles, as each node's links to earlier nodes.
//
// The first `links` nodes have none. Every later node links to `links` distinct nodes: the first in proportion to its
// degree, and each of the others, with `triangle_probability`, to a neighbour of the latest node picked by degree, or
// else by degree again.
Lists<NodeId> generate_holme_kim(uint32_t nodes, uint32_t links, double triangle_probability, uint64_t seed);

}  // namespace influence
