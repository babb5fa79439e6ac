#include "core/log/action_log.h"

#include <cmath>

#include "core/base/sort.h"
#include "core/log/build_lists.h"

namespace influence {
namespace {

constexpr auto kInOrder = [](const Action& left, const Action& right) {
  return left.item != right.item ? left.item < right.item : left.time < right.time;
};

Lists<Action> filter(const Lists<Action>& actions, Span<char> items) {
  return build_lists<Action>(actions.count(), [&](NodeId node, Vec<Action>& kept) {
    for (const Action& action : actions[node]) {
      if (items[action.item] != 0) kept.push_back(action);
    }
  });
}

}  // namespace

bool ActionLog::is_recent(NodeId node, const Action& earlier, double time, double max_delay) const {
  if (max_delay == kNoMaxDelay || time - earlier.time < max_delay) return true;
  const Span<Action> later = repeats[node];
  auto latest = std::lower_bound(later.begin(), later.end(), Action{earlier.item, time}, kInOrder);
  return latest != later.begin() && (--latest)->item == earlier.item && time - latest->time < max_delay;
}

ActionLog ActionLog::only(Span<char> items) const { return {item_count, filter(first, items), filter(repeats, items)}; }

Vec<uint32_t> ActionLog::count_actors() const {
  Vec<uint32_t> actors(item_count);
  for (const Action& action : first.values) {
    checkpoint();
    ++actors[action.item];
  }
  return actors;
}

ActionLog arrange_actions(Lists<Action> by_node, uint32_t item_count) {
  for_each_key(by_node.count(), [&](NodeId node) {
    if (!std::ranges::is_sorted(by_node[node], kInOrder)) sort_cancellably(by_node[node], kInOrder);
  });
  ActionLog log{item_count, std::move(by_node), {}};
  Vec<Action>& actions = log.first.values;
  uint32_t kept = 0;
  for (uint32_t node = 0, next = 0; node < log.node_count(); ++node) {
    for (Action before{UINT32_MAX, 0}; next < log.first.end(node); ++next) {
      checkpoint();
      const Action action = actions[next];
      if (action.item != before.item) {
        actions[kept++] = action;
      } else if (action.time != before.time) {
        log.repeats.values.push_back(action);
      }
      before = action;
    }
    log.first.offsets[node + 1] = kept;
    log.repeats.close_list();
  }
  actions.resize(kept);
  return log;
}

void ActionCollector::add(const std::optional<Id>& node, const std::optional<Id>& item, std::optional<double> time) {
  ++rows_;
  if (!node) return;
  const uint32_t actor = nodes_.add(*node);
  if (!item || !time) return;
  if (!std::isfinite(*time)) {
    throw Error(Fault::kInvalidData,
                "node " + quote(node->to_string()) + " acted on item " + quote(item->to_string()) +
                    " at a time that is not finite",
                "Leave such rows out, or make their acted_at NULL.");
  }
  kept_.push_back({actor, items_.add(*item), *time});
}

ActionLog ActionCollector::build(Span<NodeId> final_node, uint32_t node_count, Span<ItemId> final_item) && {
  report_progress("sorting the log");
  Lists<Action> by_node = group_by_key<Action>(node_count, [&](const auto& add) {
    for (size_t index = 0; index < kept_.size(); ++index) {
      const ActionRow& row = kept_[index];
      add(final_node[row.node], Action{final_item[row.item], row.time});
    }
  });
  kept_ = {};
  return arrange_actions(std::move(by_node), static_cast<uint32_t>(final_item.size()));
}

}  // namespace influence
