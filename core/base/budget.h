// The one limit on sampling. Work is counted, never timed, so that a call gives the same rows on any machine.
#pragma once

namespace influence {

// The unit is one edge followed by a reverse set, about 10 ns. So this is a few seconds.
inline constexpr double kWorkBudget = 3e8;

// A pilot, the small sample that plans some work, may take this share of that work.
inline constexpr double kPilotShare = 1.0 / 8;

}  // namespace influence
