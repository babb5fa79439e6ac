// What has been seen of one arm of a bandit: an edge, or a message.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/memory.h"

namespace influence {

struct Record {
  double plays = 0;
  double reward = 0;

  // As in UCB1 and CUCB, an arm that has not been played is taken at its best.
  double mean() const { return plays == 0 ? 1 : reward / plays; }
  // The confidence radius in round t.
  double radius(double round) const {
    return plays == 0 ? std::numeric_limits<double>::infinity() : std::sqrt(3 * std::log(round) / (2 * plays));
  }
  double lower_bound(double round) const { return std::max(mean() - radius(round), 0.0); }
  double upper_bound(double round) const { return std::min(mean() + radius(round), 1.0); }
};

// The trials so far.
struct EdgeRecords {
  Vec<Record> by_edge;
  double round = 1;  // the one to be played next
};

}  // namespace influence
