#include "core/model/background.h"

#include "core/model/soundness.h"

namespace influence {

using sound::all_sound, sound::is_amount, sound::is_chance, sound::is_positive;

bool Background::is_sound(size_t nodes, size_t features) const {
  if (!is_known()) return true;
  const auto are_sound = [](const Settings& each) {
    return is_positive(each.bins.tick) && is_positive(each.bins.first_width) && is_positive(each.popularity_shape) &&
           is_positive(each.usual_presence) && is_chance(each.share) &&
           std::ranges::all_of(each.masses, [](const ByBin& masses) { return std::ranges::all_of(masses, is_amount); });
  };
  const auto is_stay = [](const Stay& stay) {
    return is_amount(stay.first) && is_amount(stay.last) && is_chance(stay.was_there) && is_chance(stay.is_there) &&
           stay.is_there > 0 && is_positive(stay.joining_gap) && is_positive(stay.leaving_gap);
  };
  for (size_t level = 0; level < kCommunityLevels; ++level) {
    const Frozen<double>& shares = community_shares[level];
    if (!std::ranges::all_of(shares, is_positive) ||
        !all_sound(communities[level], nodes, [&](uint32_t community) { return community < shares.size(); })) {
      return false;
    }
  }
  return all_sound(settings, 1, are_sound) && !present_activity.empty() &&
         std::ranges::all_of(present_activity, is_positive) && period_starts.size() == present_activity.size() + 1 &&
         sound::are_period_starts(period_starts) && all_sound(activity, nodes, is_amount) &&
         all_sound(stays, nodes, is_stay) &&
         all_sound(affinities, features,
                   [](const Affinity& each) { return is_amount(each.interested) && is_amount(each.other); }) &&
         all_sound(popularity_effects, features, [](double effect) { return is_amount(std::abs(effect)); });
}

}  // namespace influence
