// Training on a part of the log that another server holds.
//
// A shard answers a request from the request and its own rows alone. It reads nothing else and keeps nothing, so its
// caller learns no more than the rows would tell. Nodes and features have the numbers of the training server, and items
// those of the shard.
#pragma once

#include "core/evidence/log_parts.h"
#include "core/evidence/wire.h"

namespace influence {

inline constexpr uint32_t kProtocolVersion = 1;

// A request starts with the version and one of these.
enum class Question : uint8_t { kCensus, kFindings, kMoments };

// The shard's side.
class ShardRows {
 public:
  ActionCollector& actions() { return actions_; }
  Bytes answer(std::string_view request) &&;

 private:
  IdCollector nodes_, items_;
  ActionCollector actions_{nodes_, items_};
};

// The training server's side.
class RemotePart : public LogPart {
 public:
  using Ask = std::function<Bytes(const Bytes& request)>;

  // Asks for the census. `name` is for errors.
  RemotePart(std::string name, Ask ask);

  const IdDictionary& nodes() const { return nodes_; }
  const IdDictionary& items() const { return items_; }
  // Usable or not.
  size_t rows() const { return rows_; }

  // Call before any question, with dictionaries that hold all of this part's ids.
  void renumber(const IdDictionary& all_nodes, const IdDictionary& all_items);

  Census census() const override;
  Findings examine(const Setting& setting, Span<char> sampled) const override;
  Vec<MatchMoments> moments(const Catalog& catalog, const FrozenLists<FeatureId>& interests,
                            const Lists<NodeId>& targets) const override;

 private:
  WireWriter start_request(Question question, const Catalog& catalog) const;
  template <class Read>
  void ask(WireWriter request, const Read& read) const;

  std::string name_;
  Ask ask_;
  IdDictionary nodes_, items_;
  size_t rows_ = 0;
  size_t actions_ = 0;
  Vec<uint32_t> items_by_node_;  // by the shard's own numbers
  Vec<NodeId> final_node_;
  Vec<ItemId> final_item_;
  uint32_t node_count_ = 0;
  uint32_t item_count_ = 0;
};

}  // namespace influence
