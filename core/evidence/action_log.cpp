#include "core/evidence/action_log.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"

namespace influence {
namespace {

constexpr auto kInOrder = [](const Action& left, const Action& right) {
  return left.item != right.item ? left.item < right.item : left.time < right.time;
};

}  // namespace

uint32_t ActionLog::entry_of(NodeId node, ItemId item) const {
  const Span<Action> actions = first[node];
  const auto found = std::ranges::lower_bound(actions, item, {}, [](const Action& action) { return action.item; });
  return first.begin(node) + static_cast<uint32_t>(found - actions.begin());
}

double ActionLog::first_time(NodeId node, ItemId item) const {
  const uint32_t entry = entry_of(node, item);
  const bool has_acted = entry < first.end(node) && first.values[entry].item == item;
  return has_acted ? first.values[entry].time : std::numeric_limits<double>::infinity();
}

double ActionLog::latest_before(NodeId node, const Action& first_action, double time) const {
  const Span<Action> later = repeats[node];
  auto latest = std::lower_bound(later.begin(), later.end(), Action{first_action.item, time}, kInOrder);
  return latest != later.begin() && (--latest)->item == first_action.item ? latest->time : first_action.time;
}

Vec<uint32_t> ActionLog::count_actors() const {
  Vec<uint32_t> actors(item_count);
  for (const Action& action : first.values) {
    checkpoint();
    ++actors[action.item];
  }
  return actors;
}

Vec<double> ActionLog::launch_times() const {
  Vec<double> launches(item_count, std::numeric_limits<double>::infinity());
  for (const Action& action : first.values) {
    checkpoint();
    launches[action.item] = std::min(launches[action.item], double{action.time});
  }
  return launches;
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

}  // namespace influence
