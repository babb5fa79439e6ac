// When each edge came to be, as rows of edges stream in.
#pragma once

#include "core/graph/graph.h"
#include "core/graph/id_collector.h"

namespace influence {

class LinkCollector {
 public:
  LinkCollector(IdCollector& nodes, bool directed) : nodes_(nodes), directed_(directed) {}

  // Give it every row that makes an edge, or none. A missing time means always.
  void add(const Id& source, const Id& target, std::optional<double> time);

  // By edge, the earliest of its times. Empty if there was no row.
  Vec<double> build(const Graph& graph, Span<NodeId> final_node) &&;

 private:
  struct Row {
    uint32_t source;
    uint32_t target;
    double time;
  };

  IdCollector& nodes_;
  bool directed_;
  BlockList<Row> rows_;
};

}  // namespace influence
