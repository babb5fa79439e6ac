#include "core/learn/current_edges.h"

#include "core/base/sort.h"

namespace influence {

CurrentEdges find_current_edges(const Graph& given, const History& history) {
  const bool has_times = !history.linked_at.empty();
  if (!has_times && history.referrals.empty()) return {given, {}};

  Lists<NodeId> sources;
  Vec<double> linked_at;
  Vec<std::pair<NodeId, double>> links;
  auto referral = history.referrals.begin();
  for (NodeId target = 0; target < given.node_count(); ++target) {
    links.clear();
    const auto time_of = [&](EdgeId edge) { return has_times ? history.linked_at[edge] : -kNever; };
    for (EdgeId edge = given.sources.begin(target); edge < given.sources.end(target); ++edge) {
      checkpoint();
      if (time_of(edge) <= history.end) links.emplace_back(given.source(edge), time_of(edge));
    }
    for (; referral != history.referrals.end() && referral->node == target; ++referral) {
      checkpoint();
      // A referral shows that a given edge counted by then. Any other always counts, or its first trial would be a
      // success by definition.
      const std::optional<EdgeId> edge = given.find_edge(referral->referrer, target);
      links.emplace_back(referral->referrer, edge && time_of(*edge) <= history.end
                                                 ? history.log.first_time(referral->referrer, referral->item)
                                                 : -kNever);
    }
    sort_cancellably(links);
    for (const auto& [source, time] : links) {
      if (sources.values.size() > sources.offsets.back() && sources.values.back() == source) continue;
      sources.values.push_back(source);
      if (has_times) linked_at.push_back(time);
    }
    sources.close_list();
  }
  return {{std::move(sources)}, std::move(linked_at)};
}

}  // namespace influence
