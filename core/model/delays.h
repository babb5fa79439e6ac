// How long influence takes to cross an edge. Times are in microseconds.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/frozen.h"

namespace influence {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

// A piecewise exponential distribution: its hazard rate is constant from each piece's start to the next one's.
struct Delays {
  struct Piece {
    double start;
    double hazard;  // accumulated by then
    double rate;
  };
  Frozen<Piece> pieces;  // empty if the model has no clock

  // `starts` ascend from 0, and `rates` are positive.
  static Delays of(Span<double> starts, Span<double> rates);
  static Delays exponential(double mean) { return {Vec<Piece>{{0, 0, 1 / mean}}}; }

  bool are_known() const { return !pieces.empty(); }

  double chance_within(double time) const { return time == kNever ? 1 : -std::expm1(-hazard_by(time)); }

  // Accumulated by then. A delay is longer with the chance exp(-hazard).
  double hazard_by(double time) const {
    const Piece& piece = *std::prev(std::ranges::upper_bound(pieces, time, {}, &Piece::start));
    return piece.hazard + piece.rate * (time - piece.start);
  }

  // `share` is below 1.
  double quantile(double share) const { return time_at(share < 1e-4 ? -std::log1p(-share) : -std::log(1 - share)); }

  // When the accumulated hazard reaches this. For a standard exponential variate, it is a random delay.
  double time_at(double hazard) const {
    const Piece* piece = pieces.data();
    for (size_t left = pieces.size(); left > 1; left -= left / 2)
      piece += piece[left / 2].hazard <= hazard ? left / 2 : 0;
    return piece->start + (hazard - piece->hazard) / piece->rate;
  }
};

// The chance that 1, 2, ... delays in a row add up to at most a deadline.
//
// Exponential delays add up to a gamma variable. Others are convolved on a lattice, with each cell's mass divided
// between its ends so as to keep the mean.
class HopChances {
 public:
  // The relative error is at most about the inverse of this.
  static constexpr size_t kLatticeCells = 256;

  HopChances(const Delays& delays, double deadline);

  // The chance that hop number `hop`, from 1, is in time, given that the one before was.
  double given_the_rest(size_t hop) {
    while (ratios_.size() < hop) add_hop();
    return ratios_[hop - 1];
  }

 private:
  void add_hop();

  const Delays& delays_;
  double deadline_;
  double chance_ = 1;  // of the hops so far
  Vec<double> ratios_;
  Vec<double> step_, in_time_;  // on the lattice: one delay's masses, and the chance so far by the time allowed
};

}  // namespace influence
