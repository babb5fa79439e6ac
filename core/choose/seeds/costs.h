#pragma once

namespace influence {

// The slack lets costs such as 0.1 + 0.2 fit a budget of 0.3.
inline bool fits_budget(double cost, double budget) { return cost <= budget * (1 + 1e-12); }

}  // namespace influence
