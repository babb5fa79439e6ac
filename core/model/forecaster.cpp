#include "core/model/forecaster.h"

#include "core/model/soundness.h"

namespace influence {
namespace {

// Small enough that a perceptron's sums fit a float.
bool is_moderate(double value) { return std::abs(value) <= 1e10; }
bool are_moderate(std::initializer_list<float> values) { return std::ranges::all_of(values, is_moderate); }
bool is_count(double value) { return value >= 0 && is_moderate(value); }
bool is_unit(double value) { return value >= 1 && value <= 1e30; }

bool is_perceptron(const Perceptron& perceptron, size_t inputs) {
  return sound::all_sound(perceptron.rows, Perceptron::rows_for(inputs), [](const Perceptron::Row& row) {
    return are_moderate({row.low, row.high}) && std::ranges::all_of(row.weights, is_moderate);
  });
}

bool is_habit(const Habit& habit) {
  return is_count(habit.actions) && std::ranges::all_of(habit.memories, is_count) && habit.first >= 0 &&
         habit.first <= habit.last && habit.last <= 1 && sound::is_amount(habit.idle) &&
         are_moderate({habit.place, habit.age, habit.gap, habit.day_x, habit.day_y});
}

}  // namespace

bool Succession::is_sound(size_t nodes) const {
  if (!is_known()) return true;
  const auto are_sound = [](const Settings& each) {
    return is_unit(each.unit) && sound::is_amount(std::abs(each.end)) && is_unit(each.actions) &&
           sound::is_chance(each.newcomer_share) && is_habit(each.stranger);
  };
  return sound::all_sound(settings, 1, are_sound) && sound::are_period_starts(period_starts) &&
         sound::all_sound(habits, nodes, is_habit) && companions.offsets.size() == nodes + 1 &&
         std::ranges::is_sorted(companions.offsets) &&
         sound::all_sound(companions.values, companions.offsets[nodes],
                          [&](const Companion& companion) { return companion.node < nodes; }) &&
         is_perceptron(ranker, kInputs);
}

bool Growth::is_sound(size_t nodes) const {
  if (!is_known()) return true;
  const auto are_sound = [](const Settings& each) {
    return is_unit(each.unit) && is_unit(each.reach) && std::ranges::all_of(each.slopes, is_moderate);
  };
  const auto are_misses = [](const Misses& each) {
    return is_moderate(each.forecast) && std::ranges::all_of(each.bands, [](const Misses::Quantiles& quantiles) {
             return std::ranges::all_of(quantiles, is_moderate) && std::ranges::is_sorted(quantiles);
           });
  };
  return sound::all_sound(settings, 1, are_sound) &&
         sound::all_sound(node_omens, nodes,
                          [](const Omen& omen) {
                            return are_moderate({omen.surprise, omen.lateness});
                          }) &&

         std::ranges::all_of(centres, [](const Perceptron& centre) { return is_perceptron(centre, kInputs); }) &&
         is_perceptron(scale, kInputs) &&
         std::ranges::all_of(
             usual_signs, [](const Perceptron& usual) { return !usual.is_known() || is_perceptron(usual, kInputs); }) &&
         !misses.empty() && std::ranges::all_of(misses, are_misses) &&
         std::ranges::is_sorted(misses, {}, &Misses::forecast);
}

}  // namespace influence
