#include "core/evidence/log_parts.h"

namespace influence {

Census take_census(const ActionLog& log) {
  Census census{Vec<uint32_t>(log.node_count()), Vec<char>(log.item_count), log.size()};
  for (NodeId node = 0; node < log.node_count(); ++node) census.items_by_node[node] = log.first.length(node);
  std::ranges::transform(log.count_actors(), census.has_item.begin(), [](uint32_t actors) { return actors > 0; });
  return census;
}

double affordable_share(const Graph& graph, const Census& census) {
  constexpr double kMostActions = 250'000;
  constexpr double kMostPairs = 10'000'000;  // of an action and a follower
  double pairs = 1;
  for (const NodeId source : graph.sources.values) {
    checkpoint();
    pairs += census.items_by_node[source];
  }
  return std::min(kMostActions / static_cast<double>(census.actions + 1), kMostPairs / pairs);
}

LogPart::Findings LocalPart::examine(const Setting& setting, Span<char> sampled) const {
  const std::shared_ptr<const ActionLog> log = load_();
  return {gather_evidence(setting, *log), log->only(sampled)};
}

LogParts make_parts(ActionCollector& rows, const Numbering& numbering) {
  LogParts parts;
  const std::vector<BucketRange> ranges = rows.finish_spilling();
  for (const BucketRange& range : ranges) {
    parts.push_back(std::make_unique<LocalPart>(
        [&rows, numbering, range] { return std::make_shared<const ActionLog>(rows.load(range, numbering)); }));
  }
  if (ranges.empty()) parts.push_back(std::make_unique<LocalPart>(std::move(rows).build(numbering)));
  return parts;
}

}  // namespace influence
