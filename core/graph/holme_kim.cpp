#include "core/graph/holme_kim.h"

#include "core/base/random.h"

namespace influence {
namespace {

class Growth {
 public:
  Growth(uint32_t nodes, uint32_t links, uint64_t seed)
      : links_(links), random_(seed), later_(nodes), latest_linker_(nodes) {
    earlier_.offsets.reserve(size_t{nodes} + 1);
    earlier_.values.reserve(size_t{nodes - links} * links);
    earlier_.offsets.resize(size_t{links} + 1);
    for (NodeId node = 0; node < links; ++node) link(node);
    close_node();
  }

  void add_node(double triangle_probability) {
    NodeId hub = link(pick_by_degree());
    for (uint32_t made = 1; made < links_; ++made) {
      checkpoint();
      const auto corner = random_.uniform() < triangle_probability ? pick_neighbour(hub) : std::nullopt;
      if (corner) {
        link(*corner);
      } else {
        hub = link(pick_by_degree());
      }
    }
    close_node();
  }

  Lists<NodeId> take() && { return std::move(earlier_); }

 private:
  struct Slice {
    uint32_t begin;
    uint32_t length;
  };

  NodeId newcomer() const { return earlier_.count(); }
  bool is_linked(NodeId node) const { return latest_linker_[node] == newcomer(); }

  NodeId link(NodeId node) {
    earlier_.values.push_back(node);
    latest_linker_[node] = newcomer();
    return node;
  }

  void close_node() {
    const NodeId node = newcomer();
    earlier_.close_list();
    for (const NodeId other : earlier_[node]) append(later_[other], node);
  }

  // A list whose length is a power of two is full, and moves to twice the room at the end of the pool.
  void append(Slice& list, NodeId node) {
    if ((list.length & (list.length - 1)) == 0) {
      const auto begin = static_cast<uint32_t>(pool_.size());
      for (uint32_t index = 0; index < std::max(1U, 2 * list.length); ++index) {
        pool_.push_back(index < list.length ? pool_[list.begin + index] : 0);
      }
      list.begin = begin;
    }
    pool_[list.begin + list.length++] = node;
  }

  NodeId neighbour(NodeId node, uint32_t index) const {
    const Span<NodeId> before = earlier_[node];
    return index < before.size() ? before[index] : pool_[later_[node].begin + index - before.size()];
  }

  // Either end of a random edge.
  NodeId pick_by_degree() {
    while (true) {
      const uint32_t edge = random_.below(earlier_.offsets.back());
      const NodeId node = random_.below(2) == 0 ? earlier_.values[edge] : links_ + edge / links_;
      if (!is_linked(node)) return node;
    }
  }

  std::optional<NodeId> pick_neighbour(NodeId hub) {
    const uint32_t degree = earlier_.length(hub) + later_[hub].length;
    const auto is_free = [&](uint32_t index) { return !is_linked(neighbour(hub, index)); };
    uint32_t first_free = 0;
    while (first_free < degree && !is_free(first_free)) ++first_free;
    if (first_free == degree) return std::nullopt;
    while (true) {
      if (const uint32_t index = random_.below(degree); is_free(index)) return neighbour(hub, index);
    }
  }

  uint32_t links_;
  Random random_;
  Lists<NodeId> earlier_;
  // Each node's later neighbours, in one pool: freeing millions of vectors would delay a cancel.
  Vec<Slice> later_;
  BlockList<NodeId> pool_;
  Vec<NodeId> latest_linker_;
};

}  // namespace

Lists<NodeId> generate_holme_kim(uint32_t nodes, uint32_t links, double triangle_probability, uint64_t seed) {
  Growth growth(nodes, links, seed);
  for (NodeId node = links + 1; node < nodes; ++node) {
    checkpoint();
    if (node % 4096 == 0) report_progress("growing the graph", node, nodes);
    growth.add_node(triangle_probability);
  }
  return std::move(growth).take();
}

}  // namespace influence
