// A live item's future by the model's weights and delays alone, for a model that learned no forecaster. Only followers
// act, and actors whom the model does not know reach nobody.
#pragma once

#include "core/estimate/outcomes.h"
#include "core/forecast/adopter.h"
#include "core/forecast/live_item.h"

namespace influence {

// The model has delays, and prepare_outcomes has run. The arguments must outlive this.
class Continuation {
 public:
  Continuation(const Model& model, const LiveItem& item, double horizon);

  Outcomes outcomes(double confidence, const Precision& precision) const {
    return continue_cascade(scenario_, actors_, confidence, precision);
  }
  // Each node's chance of acting within the horizon, from sampled cascades. Those in none are left out.
  // Sets `capped` if the budget allowed fewer than the tolerance asks.
  Vec<Adopter> adopters(const Precision& precision, std::atomic<bool>* capped = nullptr) const;
  // Each node's chance of being the first to act, given that one does.
  Vec<Adopter> first_adopters() const;

 private:
  Scenario scenario_;
  Vec<AgedActor> actors_;
};

}  // namespace influence
