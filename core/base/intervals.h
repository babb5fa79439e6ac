// 95% intervals.
#pragma once

namespace influence {

// The normal distribution's 97.5% quantile.
inline constexpr double kZ95 = 1.959964;

// Student's 97.5% quantile.
double student_95(double freedom);

// The variance of a share, after Agresti and Coull: no count, not even 0, is taken as certain.
inline double share_variance(double hits, double trials) {
  const double share = (hits + 2) / (trials + 4);
  return share * (1 - share) / (trials + 4);
}

}  // namespace influence
