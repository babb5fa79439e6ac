#include "core/evidence/shard_rows.h"

#include <cmath>

#include "core/evidence/times.h"

namespace influence {
namespace {

WireWriter start_message() {
  WireWriter message;
  message.number(kProtocolVersion);
  return message;
}

WireReader open_message(std::string_view bytes, const char* what) {
  WireReader message(bytes, what);
  message.require(message.number() == kProtocolVersion);
  return message;
}

}  // namespace

Bytes make_shard_request(double as_of) {
  WireWriter request = start_message();
  request.real(as_of);
  return std::move(request).finish();
}

ShardRows::ShardRows(std::string_view request) {
  WireReader reader = open_message(request, "the request to a shard");
  as_of_ = reader.real();
  reader.require(!std::isnan(as_of_));
  reader.finish();
}

void ShardRows::add(const std::optional<Id>& node, const std::optional<Id>& item, std::optional<double> time) {
  if (!is_after(time, as_of_)) actions_.add(node, item, time);
}

Bytes ShardRows::answer() && {
  const IdCollector::Sorted nodes = nodes_.sorted();
  const IdCollector::Sorted items = items_.sorted();
  WireWriter answer = start_message();
  answer.number(actions_.rows());
  answer.ids(nodes.dictionary);
  answer.ids(items.dictionary);
  const ActionLog log = std::move(actions_).build({nodes.final_number, nodes_.size(), items.final_number});
  for (NodeId node = 0; node < log.node_count(); ++node) {
    for (const Span<Action> actions : {log.first[node], log.repeats[node]}) {
      answer.keyed(
          actions, [](const Action& action) { return action.item; },
          [&](const Action& action) { answer.real(action.time); });
    }
  }
  return std::move(answer).finish();
}

CollectedRows read_shard_answer(std::string_view answer) {
  constexpr uint64_t kMostRows = uint64_t{1} << 40;
  WireReader reader = open_message(answer, "the answer of a shard");
  CollectedRows collected;
  collected.rows = reader.number();
  collected.nodes = reader.ids();
  collected.items = reader.ids();
  Lists<Action>& actions = collected.actions;
  const auto read_action = [&](ItemId item) { actions.values.push_back({item, reader.real()}); };
  while (actions.count() < collected.nodes.size()) {
    reader.keyed(collected.items.size(), read_action);  // the first actions
    reader.keyed(collected.items.size(), read_action);  // the repeats
    actions.close_list();
  }
  reader.require(actions.values.size() <= collected.rows && collected.rows <= kMostRows);
  reader.finish();
  return collected;
}

}  // namespace influence
