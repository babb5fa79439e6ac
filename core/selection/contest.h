// Finds the best of several messages by sampling them side by side.
#pragma once

#include <functional>

#include "core/spread/sampler.h"

namespace influence {

struct Entrants {
  size_t count;
  // The likeliest winners come first.
  std::function<Message(size_t)> message;
  // Among exact ties, the lowest rank wins. By default the earliest does.
  std::function<uint64_t(size_t)> tie_rank = [](size_t entrant) { return entrant; };
};

class Referee {
 public:
  Referee(const Campaign& campaign, const Precision& precision);

  // Entrant 0 wins unless the samples show another to be better. Entrants meet the leader a heat at a time. `budget`
  // counts close heats: below 1 it shortens them, and later heats run only while most of one is left.
  size_t winner(const Entrants& entrants, double budget);

 private:
  size_t run_heat(const Entrants& entrants, Span<size_t> heat, double heat_work);

  Terrain terrain_;
  uint64_t random_seed_;
  double heat_work_;
  double work_ = 0;
  uint64_t heats_ = 0;
};

}  // namespace influence
