#include "core/evidence/link_collector.h"

#include <cmath>

#include "core/model/delays.h"

namespace influence {

void LinkCollector::add(const Id& source, const Id& target, std::optional<double> time) {
  if (time && std::isnan(*time)) {
    throw Error(Fault::kInvalidData,
                "edge " + quote(source.to_string()) + " -> " + quote(target.to_string()) + " has a linked_at of NaN",
                "Make it NULL if the edge has always counted.");
  }
  rows_.push_back({nodes_.add(source), nodes_.add(target), time.value_or(-kNever)});
}

Vec<double> LinkCollector::build(const Graph& graph, Span<NodeId> final_node) && {
  Vec<double> linked_at(rows_.empty() ? 0 : graph.edge_count(), kNever);
  for (size_t index = 0; index < rows_.size(); ++index) {
    checkpoint();
    const Row& row = rows_[index];
    const auto link = [&](uint32_t source, uint32_t target) {
      // A self-loop is no edge.
      if (const std::optional<EdgeId> edge = graph.find_edge(final_node[source], final_node[target])) {
        linked_at[*edge] = std::min(linked_at[*edge], row.time);
      }
    };
    link(row.source, row.target);
    if (!directed_) link(row.target, row.source);
  }
  rows_ = {};
  return linked_at;
}

}  // namespace influence
