// Anyone may send a shard a request, so every number in it is checked.
#include "core/evidence/findings_codec.h"
#include "core/evidence/protocol.h"

namespace influence {
namespace {

Catalog read_catalog(WireReader& request, uint32_t items) {
  Catalog catalog;
  catalog.feature_count = request.below(UINT32_MAX);
  catalog.features = request.sets(items, catalog.feature_count);
  if (request.below(2) == 1) {
    catalog.shares.resize(catalog.features.values.size());
    for (uint32_t& share : catalog.shares) share = request.below(kWholeShare + 1);
  }
  return catalog;
}

void answer_census(WireWriter& reply, const IdDictionary& nodes, const IdDictionary& items, const ActionLog& log) {
  reply.number(log.size());
  reply.ids(nodes);
  reply.ids(items);
  for (NodeId node = 0; node < nodes.size(); ++node) reply.number(log.first.length(node));
}

void answer_findings(WireReader& request, WireWriter& reply, const LocalPart& part, const Catalog& catalog,
                     uint32_t nodes) {
  const Graph graph{request.sets(nodes, nodes)};
  const double max_delay = request.real();
  request.require(max_delay > 0);
  Vec<ItemId> listed;
  request.append_set(catalog.features.count(), listed);
  request.finish();
  Vec<char> sampled(catalog.features.count());
  for (const ItemId item : listed) sampled[item] = 1;
  write_findings(reply, part.examine({graph, catalog, max_delay}, sampled), graph);
}

void answer_moments(WireReader& request, WireWriter& reply, const LocalPart& part, const Catalog& catalog,
                    uint32_t nodes) {
  const FrozenLists<FeatureId> interests = request.sets(nodes, catalog.feature_count);
  const Lists<NodeId> targets = request.sets(nodes, nodes);
  request.finish();
  for (const MatchMoments& moments : part.moments(catalog, interests, targets)) {
    reply.number(moments.sum);
    reply.number(moments.squares);
  }
}

}  // namespace

Bytes ShardRows::answer(std::string_view bytes) && {
  WireReader request(bytes, "the request to a shard");
  request.require(request.wide_number() == kProtocolVersion);
  const auto question = static_cast<Question>(request.at_most(static_cast<uint8_t>(Question::kMoments)));
  IdCollector::Sorted nodes = nodes_.sorted();
  const IdCollector::Sorted items = items_.sorted();
  WireWriter reply;
  if (question == Question::kCensus) {
    request.finish();
    reply.number(actions_.rows());
    answer_census(reply, nodes.dictionary, items.dictionary,
                  std::move(actions_).build({nodes.final_number, nodes_.size(), items.final_number}));
    return std::move(reply).finish();
  }

  if (request.wide_number() != actions_.rows()) {
    throw Error(
        Fault::kInvalidData, "the rows of a shard changed during training",
        "A shard must give the same rows throughout a transaction. Do not let its view sample or use the clock.");
  }
  const uint32_t node_count = request.below(bytes.size());
  Vec<NodeId> final_node;
  request.append_set(node_count, final_node);
  request.require(final_node.size() == nodes_.size());
  for (NodeId& number : nodes.final_number) number = final_node[number];
  const Catalog catalog = read_catalog(request, items_.size());
  const LocalPart part(std::move(actions_).build({nodes.final_number, node_count, items.final_number}));
  (question == Question::kFindings ? answer_findings : answer_moments)(request, reply, part, catalog, node_count);
  return std::move(reply).finish();
}

}  // namespace influence
