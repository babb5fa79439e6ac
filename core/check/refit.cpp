#include "core/check/refit.h"

#include "core/base/build_lists.h"

namespace influence {

ActionLog excerpt(const ActionLog& log, Span<char> items, double until) {
  const auto filter = [&](const Lists<Action>& actions) {
    return build_lists<Action>(actions.count(), [&](NodeId node, Vec<Action>& kept) {
      for (const Action& action : actions[node]) {
        if (items[action.item] != 0 && action.time <= until) kept.push_back(action);
      }
    });
  };
  return {log.item_count, filter(log.first), filter(log.repeats)};
}

std::optional<Model> refit(const Network& network, const History& whole, const ActionLog& part, double end,
                           const FitOptions& options) {
  if (part.size() == 0) return std::nullopt;
  Vec<Referral> referrals;
  for (const Referral& referral : whole.referrals) {
    checkpoint();
    if (part.first_time(referral.node, referral.item) != kNever) referrals.push_back(referral);
  }
  try {
    return std::optional<Model>(
        fit(network, {part, whole.catalog, end, whole.max_delay, whole.linked_at, referrals}, options));
  } catch (const Error& error) {
    if (error.fault() != Fault::kInvalidData) throw;
    return std::nullopt;
  }
}

}  // namespace influence
