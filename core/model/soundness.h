// Tests of stored numbers. Their bounds keep every product of a few of them finite.
#pragma once

#include <cmath>

#include "core/base/frozen.h"
#include "core/base/parallel.h"

namespace influence::sound {

inline constexpr double kLargest = 1e38;
inline constexpr double kLeast = 1e-60;

inline bool is_amount(double value) { return value >= 0 && value <= kLargest; }
inline bool is_positive(double value) { return value >= kLeast && value <= kLargest; }
inline bool is_chance(double value) { return value >= 0 && value <= 1; }

template <class T, class IsSound>
bool all_sound(const Frozen<T>& values, size_t count, const IsSound& is_sound) {
  checkpoint();
  return values.size() == count && std::ranges::all_of(values, is_sound);
}

// Whether these are the starts of a Calendar.
inline bool are_period_starts(const Frozen<double>& times) {
  return times.size() >= 2 && std::ranges::all_of(times, [](double time) { return is_amount(std::abs(time)); }) &&
         std::ranges::adjacent_find(times, std::greater_equal()) == times.end();
}

}  // namespace influence::sound
