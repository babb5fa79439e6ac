// Checks of the times in a log, which are in microseconds since 1970.
#pragma once

#include "core/evidence/action_log.h"

namespace influence {

inline constexpr double kMicrosecondsPerSecond = 1e6;

// Throws if a finite time is so far off that its column cannot have been in seconds.
void require_plausible_time(double time, const char* column = "acted_at");

// Whether a row comes too late to be read. Its time is checked first, or a source in milliseconds would seem empty.
inline bool is_after(std::optional<double> time, double as_of, const char* column = "acted_at") {
  if (!time) return false;
  require_plausible_time(*time, column);
  return *time > as_of;
}

// The end of a log that has no action after `as_of`: that, or the latest first action if it is infinite.
double find_end(const ActionLog& log, double as_of);

}  // namespace influence
