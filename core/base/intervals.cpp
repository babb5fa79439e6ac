#include "core/base/intervals.h"

#include <boost/math/distributions/students_t.hpp>

namespace influence {

double student_95(double freedom) {
  using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  return boost::math::quantile(boost::math::students_t_distribution<double, InDoubles>(freedom), 0.975);
}

}  // namespace influence
