#pragma once

namespace influence {

// Throws if a finite acted_at, in microseconds since 1970, is so far off that its source cannot have been in seconds.
void require_plausible_time(double time);

}  // namespace influence
