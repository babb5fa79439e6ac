// The distribution of what one cascade brings, from a plain sample of cascades.
//
// All figures are values beyond those of the seeds or actors. These ascend, without repeats, and none is removed. The
// precision's tolerance is in probability: how far the share of cascades below a quantile may be from its level.
#pragma once

#include "core/diffusion/aged_actor.h"
#include "core/estimate/spread.h"

namespace influence {

struct Outcomes {
  double mean = 0, median = 0;
  double low = 0, high = 0;  // the central range that holds at least the share `confidence`
  double seen_by = 0;        // the mean value of the others who follow anyone who acts
  bool capped = false;       // the budget allowed fewer cascades than the tolerance asks
};

// Builds what all calls on this model share. After this, tasks may each make their own.
void prepare_outcomes(const Model& model);

// A new item: with the cascade's luck, and with its own appeal and the doubt about the weights if the model knows them.
Outcomes launch_cascade(const Scenario& scenario, Span<NodeId> seeds, double confidence, const Precision& precision);

// A live item: who else acts by the scenario's deadline from now, given that nobody but the actors has so far. The
// model has delays, and its weights are taken as certain.
Outcomes continue_cascade(const Scenario& scenario, Span<AgedActor> actors, double confidence,
                          const Precision& precision);

}  // namespace influence
