#include "core/evidence/findings_codec.h"
#include "core/evidence/protocol.h"

namespace influence {
namespace {

WireWriter start(Question question) {
  WireWriter request;
  request.number(kProtocolVersion);
  request.number(static_cast<uint8_t>(question));
  return request;
}

// The positions in `all` of the ids of `some`.
Vec<uint32_t> locate(const IdDictionary& some, const IdDictionary& all) {
  Vec<uint32_t> positions;
  for (uint32_t position = 0; position < all.size() && positions.size() < some.size(); ++position) {
    checkpoint();
    if (all[position] == some[static_cast<uint32_t>(positions.size())]) positions.push_back(position);
  }
  return positions;
}

}  // namespace

template <class Read>
void RemotePart::ask(WireWriter request, const Read& read) const {
  const Bytes bytes = ask_(std::move(request).finish());
  WireReader reply({bytes.data(), bytes.size()}, "the answer of shard " + name_);
  read(reply);
  reply.finish();
}

RemotePart::RemotePart(std::string name, Ask ask_shard) : name_(std::move(name)), ask_(std::move(ask_shard)) {
  constexpr uint64_t kMostRows = uint64_t{1} << 40;
  ask(start(Question::kCensus), [&](WireReader& reply) {
    rows_ = reply.at_most(kMostRows);
    actions_ = reply.at_most(rows_);
    nodes_ = reply.ids();
    items_ = reply.ids();
    items_by_node_.resize(nodes_.size());
    for (uint32_t& items : items_by_node_) items = static_cast<uint32_t>(reply.at_most(items_.size()));
    reply.require(std::accumulate(items_by_node_.begin(), items_by_node_.end(), uint64_t{0}) <= actions_);
  });
}

void RemotePart::renumber(const IdDictionary& all_nodes, const IdDictionary& all_items) {
  final_node_ = locate(nodes_, all_nodes);
  final_item_ = locate(items_, all_items);
  node_count_ = all_nodes.size();
  item_count_ = all_items.size();
  nodes_ = {};
  items_ = {};
}

Census RemotePart::census() const {
  Census census{Vec<uint32_t>(node_count_), Vec<char>(item_count_), actions_};
  for (size_t own = 0; own < final_node_.size(); ++own) census.items_by_node[final_node_[own]] = items_by_node_[own];
  for (const ItemId item : final_item_) census.has_item[item] = 1;
  return census;
}

// Ends with the features of the shard's own items.
WireWriter RemotePart::start_request(Question question, const Catalog& catalog) const {
  WireWriter request = start(question);
  request.number(rows_);
  request.number(node_count_);
  request.set(final_node_);
  request.number(catalog.feature_count);
  for (const ItemId item : final_item_) request.set(catalog.features[item]);
  request.number(catalog.shares.empty() ? 0 : 1);
  if (catalog.shares.empty()) return request;
  for (const ItemId item : final_item_) {
    for (uint32_t entry = catalog.features.begin(item); entry < catalog.features.end(item); ++entry) {
      request.number(catalog.shares[entry]);
    }
  }
  return request;
}

LogPart::Findings RemotePart::examine(const Setting& setting, Span<char> sampled) const {
  WireWriter request = start_request(Question::kFindings, setting.catalog);
  request.sets(setting.graph.sources);
  request.real(setting.max_delay);
  Vec<ItemId> listed;
  for (ItemId own = 0; own < final_item_.size(); ++own) {
    if (sampled[final_item_[own]] != 0) listed.push_back(own);
  }
  request.set(listed);
  Findings findings;
  ask(std::move(request),
      [&](WireReader& reply) { findings = read_findings(reply, setting, sampled, census(), final_item_); });
  return findings;
}

Vec<MatchMoments> RemotePart::moments(const Catalog& catalog, const FrozenLists<FeatureId>& interests,
                                      const Lists<NodeId>& targets) const {
  WireWriter request = start_request(Question::kMoments, catalog);
  request.sets(interests);
  request.sets(targets);
  Vec<MatchMoments> all(targets.values.size());
  ask(std::move(request), [&](WireReader& reply) {
    for (MatchMoments& moments : all) moments = {reply.at_most(uint64_t{1} << 48), reply.at_most(uint64_t{1} << 56)};
  });
  return all;
}

}  // namespace influence
