#include "core/check/trial.h"

#include "core/base/build_lists.h"

namespace influence {

double followers_per_action(const Trial& trial, Span<NodeId> nodes) {
  const auto pairs = sum_over_keys<double>(static_cast<uint32_t>(nodes.size()), [&](uint32_t place, double& sum) {
    for (const NodeId source : trial.model.graph.sources[nodes[place]]) sum += trial.log.first.length(source);
  });
  return pairs / static_cast<double>(std::max<size_t>(trial.log.first.values.size(), 1));
}

}  // namespace influence
