#pragma once

#include <cmath>

#include "core/base/intervals.h"
#include "core/spread/message_lanes.h"

namespace influence {

// Independent, equally distributed estimates of the spread beyond the seeds, for each of a few messages.
struct Samples {
  // Less scatter of luck than this is rounding.
  static constexpr double kLeastLuck = 1e-6;
  // As a lane: a message that reaches nobody.
  static constexpr size_t kNothing = kMostLanes;

  // As a lane: the luck of the draw, a control variate.
  static constexpr size_t kLuck = kMostLanes + 1;

  Vec<std::array<double, kMostLanes + 2>> rows;
  double effort = 0;  // of each row
  double work = 0;    // edges and nodes visited, by all rows
  double unseen = 0;  // what one unit of effort may have missed
  bool is_exact = false;

  double mean(size_t lane, size_t minus = kNothing) const {
    double total = 0;
    for (const auto& row : rows) total += row[lane] - row[minus];
    return total / static_cast<double>(rows.size());
  }

  // The half-width of the 95% interval of `mean`. Even rows that all agree may have missed something rare.
  double error(size_t lane, size_t minus = kNothing) const {
    return is_exact ? 0 : std::hypot(scatter(lane, minus), unseen / (effort * static_cast<double>(rows.size())));
  }

  // The least-squares slope of a lane on luck.
  double slope(size_t lane) const {
    const double centre = mean(kLuck);
    double products = 0;
    double squares = 0;
    for (const auto& row : rows) {
      products += (row[kLuck] - centre) * (row[lane] - rows[0][lane]);
      squares += std::pow(row[kLuck] - centre, 2);
    }
    return scatter(kLuck) > kLeastLuck ? products / squares : 0;
  }

  // The part of the error that shows in the rows.
  double scatter(size_t lane, size_t minus = kNothing) const {
    if (is_exact) return 0;
    const double centre = mean(lane, minus);
    double squares = 0;
    for (const auto& row : rows) squares += std::pow(row[lane] - row[minus] - centre, 2);
    const auto freedom = static_cast<double>(rows.size() - 1);
    return student_95(freedom) * std::sqrt(squares / freedom / (freedom + 1));
  }
};

}  // namespace influence
