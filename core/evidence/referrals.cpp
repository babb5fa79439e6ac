#include "core/evidence/referrals.h"

#include <cmath>

#include "core/base/sort.h"
#include "core/evidence/time_scales.h"

namespace influence {
namespace {

template <class T, class Key>
void keep_first_of_each(Vec<T>& sorted, const Key& key) {
  const auto is_same = [&](const T& left, const T& right) { return key(left) == key(right); };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), is_same), sorted.end());
}

// `rows` has the earliest referral by each referrer on each item.
void add_implied_actions(Span<ReferredAction> rows, ActionLog& log) {
  // A shorter step would make a log of dates look like one of exact times.
  const double tick = find_tick(log);
  Lists<Action> by_node = group_by_key<Action>(log.node_count(), [&](const auto& add) {
    for (const auto& [referral, time] : rows) {
      add(referral.referrer, Action{referral.item, std::min(time - tick, std::nextafter(time, -kNever))});
    }
    for (NodeId node = 0; node < log.node_count(); ++node) {
      for (const Action& action : log.first[node]) add(node, action);
      for (const Action& action : log.repeats[node]) add(node, action);
    }
  });
  log = arrange_actions(std::move(by_node), log.item_count);
}

Vec<ReferredAction> find_premature(Span<ReferredAction> rows, const ActionLog& log) {
  Vec<ReferredAction> premature;
  std::ranges::copy_if(rows, std::back_inserter(premature), [&](const ReferredAction& row) {
    checkpoint();
    return log.first_time(row.referral.referrer, row.referral.item) > row.time;
  });
  const auto key = [](const ReferredAction& row) { return std::pair(row.referral.referrer, row.referral.item); };
  sort_cancellably(premature, [&](const ReferredAction& left, const ReferredAction& right) {
    return std::pair(key(left), left.time) < std::pair(key(right), right.time);
  });
  keep_first_of_each(premature, key);
  return premature;
}

}  // namespace

Vec<Referral> settle_referrals(Span<ReferredAction> rows, ActionLog& log) {
  if (const Vec<ReferredAction> premature = find_premature(rows, log); !premature.empty()) {
    add_implied_actions(premature, log);
  }
  Vec<Referral> referrals;
  for (const auto& [referral, time] : rows) {
    checkpoint();
    if (log.first_time(referral.node, referral.item) == time) referrals.push_back(referral);
  }
  sort_cancellably(referrals);
  const auto action = [](const Referral& referral) { return std::pair(referral.node, referral.item); };
  keep_first_of_each(referrals, action);
  return referrals;
}

}  // namespace influence
