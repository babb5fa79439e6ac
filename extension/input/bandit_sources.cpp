#include "extension/input/bandit_sources.h"

#include "extension/input/row_source.h"
#include "extension/input/sets.h"

namespace influence::pg {

namespace {

// Trials name the same nodes again and again, so each is searched for once.
class NodeFinder {
 public:
  explicit NodeFinder(const IdDictionary& nodes) : nodes_(nodes) {}

  std::optional<NodeId> operator()(const Id& id) {
    const uint32_t arrival = seen_.add(id);
    if (arrival == found_.size()) found_.push_back(nodes_.find(id));
    return found_[arrival];
  }

 private:
  const IdDictionary& nodes_;
  IdCollector seen_;
  Vec<std::optional<NodeId>> found_;
};

}  // namespace

EdgeRecords read_trials(const Call& call, const Model& model) {
  constexpr double kLastRound = 1e15;
  EdgeRecords records{Vec<Record>(model.graph.edge_count())};
  const bool skips_unknown = ignores_unknown(call);
  if (call.is_null("trials")) return records;
  size_t number = 0;
  bool counts_from_zero = false;
  NodeFinder find_node(model.nodes);
  const RowSource trials(call, "trials",
                         {{"round", ValueKind::kNumber}, {"source"}, {"target"}, {"succeeded", ValueKind::kFlag}});
  trials.read([&](Row row) {
    ++number;
    if (!row[0].number || !row[1].id || !row[2].id || !row[3].number) return;
    const double round = *row[0].number;
    const auto describe = [&] {
      return "row " + std::to_string(number) + " of trials (round " + format_number(round) + ", " +
             quote(row[1].id->to_string()) + " -> " + quote(row[2].id->to_string()) + ")";
    };
    if (!(round >= 0 && round <= kLastRound)) {
      throw Error(Fault::kInvalidData, describe() + " has an impossible round", "Number the rounds 1, 2, 3 and so on.");
    }
    const std::optional<NodeId> source = find_node(*row[1].id);
    const std::optional<NodeId> target = find_node(*row[2].id);
    const std::optional<EdgeId> edge = source && target ? model.graph.find_edge(*source, *target) : std::nullopt;
    if (!edge) {
      if (skips_unknown) return;
      throw Error(Fault::kUnknownId, describe() + " is on an edge that is not in the model",
                  "calt_edges() lists the model's edges. Pass on_unknown => 'ignore' to skip other rows.");
    }
    ++records.by_edge[*edge].plays;
    records.by_edge[*edge].reward += *row[3].number;
    records.round = std::max(records.round, round + 1);
    counts_from_zero |= round < 1;
  });
  // The bounds count rounds from 1, so after a round 0 the next is the second.
  if (counts_from_zero) ++records.round;
  return records;
}

Vec<Record> read_plays(const Call& call, const IdDictionary& arms) {
  // Rewards are added as integers, so that the order of the rows changes nothing.
  constexpr double kScale = 0x1p63;
  Vec<Record> records(arms.size());
  Vec<__uint128_t> rewards(arms.size());
  const bool skips_unknown = ignores_unknown(call);
  if (call.is_null("plays")) return records;
  size_t number = 0;
  RowSource(call, "plays", {{"arm"}, {"reward", ValueKind::kNumber}}).read([&](Row row) {
    ++number;
    if (!row[0].id || !row[1].number) return;
    const double reward = *row[1].number;
    const auto describe = [&] {
      return "row " + std::to_string(number) + " of plays (arm " + quote(row[0].id->to_string()) + ", reward " +
             format_number(reward) + ")";
    };
    if (!(reward >= 0 && reward <= 1)) {
      throw Error(Fault::kInvalidData, describe() + " has a reward outside [0, 1]",
                  "Divide the rewards by the largest possible one.");
    }
    if (const std::optional<uint32_t> arm = arms.find(*row[0].id)) {
      ++records[*arm].plays;
      rewards[*arm] += static_cast<uint64_t>(reward * kScale);
    } else if (!skips_unknown) {
      throw Error(Fault::kUnknownId, describe() + " is of an arm that is not in arms",
                  "Add the arm, or pass on_unknown => 'ignore' to skip its rows.");
    }
  });
  for (size_t arm = 0; arm < records.size(); ++arm) records[arm].reward = static_cast<double>(rewards[arm]) / kScale;
  return records;
}

}  // namespace influence::pg
