// What the model of influence expects of a live item, from its actors' weights, the time since each, and its features.
#pragma once

#include "core/forecast/live_item.h"
#include "core/model/model.h"

namespace influence {

class Momentum {
 public:
  static constexpr size_t kSignsFromEdges = 3;  // so many of the signs, from the first, depend on the edges

  // Builds what all threads share.
  static void prepare(const Model& model);
  Momentum(const Model& model, const LiveItem& item);

  // log2(1 + the followers whom it brings within the horizon), for an item of usual appeal and for one of the appeal
  // shown so far; then log2 of the appeal and of the popularity that its features promise.
  Growth::Signs signs(double horizon) const;

 private:
  // Actors whose lags are in one bin.
  struct Cohort {
    double weight = 0, lag = 0, arrived = 0;
  };

  const Delays& delays_;
  std::array<Cohort, kLagBins> cohorts_{};
  double shown_appeal_ = 1;
  double appeal_, popularity_;
};

}  // namespace influence
