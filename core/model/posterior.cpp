#include "core/model/posterior.h"

#include "core/model/soundness.h"

namespace influence {

using sound::all_sound, sound::is_amount, sound::is_chance, sound::is_positive;

bool Posterior::is_sound(size_t nodes, size_t edges, size_t features) const {
  const auto are_sound = [](const Settings& each) {
    return is_chance(each.level_error) && is_positive(each.appeal_shape);
  };
  return settings.empty() ||
         (all_sound(settings, 1, are_sound) && all_sound(source_shapes, nodes, is_positive) &&
          all_sound(target_shapes, nodes, is_positive) && all_sound(edge_shapes, edges, is_positive) &&
          all_sound(effect_errors, features, is_amount));
}

}  // namespace influence
