// One record for each node that acted on the shard: its times, its tallies, its overlaps and its sampled actions.
#include "core/evidence/findings_codec.h"

#include <cmath>

namespace influence {
namespace {

template <class Amount>
void write_tallies(WireWriter& wire, const Lists<Tally<Amount>>& lists, NodeId node) {
  wire.keyed(lists.count() == 0 ? Span<Tally<Amount>>() : lists[node], std::mem_fn(&Tally<Amount>::feature),
             [&](const Tally<Amount>& tally) { wire.number(tally.amount); });
}

class FindingsReader {
 public:
  FindingsReader(WireReader& wire, const Setting& setting, Span<char> sampled, const Census& census,
                 Span<ItemId> final_item)
      : wire_(wire), setting_(setting), sampled_(sampled), items_(census.items_by_node), final_item_(final_item) {}

  LogPart::Findings read() && {
    Profiles& profiles = evidence_.profiles;
    profiles.items = items_;
    profiles.times.resize(items_.size());
    for (NodeId node = 0; node < items_.size(); ++node) {
      checkpoint();
      if (items_[node] > 0) {
        profiles.times[node] = {wire_.wide_number(), wire_.wide_number()};
        read_tallies(profiles.counts, items_[node]);
        read_tallies(profiles.shares, uint64_t{items_[node]} * kWholeShare);
        read_overlaps(node);
        read_actions();
        read_actions();
      }
      profiles.counts.close_list();
      profiles.shares.close_list();
      evidence_.overlaps.close_list();
      sample_.close_list();
    }
    if (setting_.catalog.shares.empty()) profiles.shares = {};
    return {std::move(evidence_), arrange_actions(std::move(sample_), static_cast<uint32_t>(sampled_.size()))};
  }

 private:
  template <class Amount>
  void read_tallies(Lists<Tally<Amount>>& lists, uint64_t most) {
    wire_.keyed(setting_.catalog.feature_count, [&](FeatureId feature, bool is_repeat) {
      lists.values.push_back({feature, static_cast<Amount>(wire_.at_most(most))});
      wire_.require(!is_repeat && lists.values.back().amount > 0);
    });
  }

  // Neither end of an edge has more overlaps than items.
  void read_overlaps(NodeId target) {
    const Graph& graph = setting_.graph;
    Vec<Overlap>& overlaps = evidence_.overlaps.values;
    by_edge_.assign(graph.in_degree(target), 0);
    uint32_t items = 0;
    wire_.keyed(static_cast<uint32_t>(final_item_.size()), [&](ItemId item, bool is_repeat) {
      const uint32_t code = wire_.below(2 * by_edge_.size());
      const EdgeId edge = graph.sources.begin(target) + code / 2;
      wire_.require(is_repeat ? edge > overlaps.back().edge : ++items <= items_[target]);
      wire_.require(++by_edge_[code / 2] <= items_[graph.source(edge)]);
      overlaps.push_back({final_item_[item], edge, code % 2});
    });
  }

  void read_actions() {
    wire_.keyed(static_cast<uint32_t>(final_item_.size()), [&](ItemId item, bool /*is_repeat*/) {
      const double time = wire_.real();
      wire_.require(std::isfinite(time) && sampled_[final_item_[item]] != 0);
      sample_.values.push_back({final_item_[item], time});
    });
  }

  WireReader& wire_;
  const Setting& setting_;
  Span<char> sampled_;
  const Vec<uint32_t>& items_;  // by node
  Span<ItemId> final_item_;
  Evidence evidence_;
  Lists<Action> sample_;
  Vec<uint32_t> by_edge_;
};

}  // namespace

void write_findings(WireWriter& wire, const LogPart::Findings& findings, const Graph& graph) {
  const Profiles& profiles = findings.evidence.profiles;
  for (NodeId node = 0; node < graph.node_count(); ++node) {
    if (profiles.items[node] == 0) continue;
    wire.number(profiles.times[node].times);
    wire.number(profiles.times[node].squares);
    write_tallies(wire, profiles.counts, node);
    write_tallies(wire, profiles.shares, node);
    wire.keyed(findings.evidence.overlaps[node], std::mem_fn(&Overlap::item), [&](const Overlap& overlap) {
      wire.number(2 * (overlap.edge - graph.sources.begin(node)) + overlap.is_parent);
    });
    for (const Span<Action> actions : {findings.sample.first[node], findings.sample.repeats[node]}) {
      wire.keyed(actions, std::mem_fn(&Action::item), [&](const Action& action) { wire.real(action.time); });
    }
  }
}

LogPart::Findings read_findings(WireReader& wire, const Setting& setting, Span<char> sampled, const Census& census,
                                Span<ItemId> final_item) {
  return FindingsReader(wire, setting, sampled, census, final_item).read();
}

}  // namespace influence
