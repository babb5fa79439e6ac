// The seeds of one wave of a campaign.
#pragma once

#include "core/choose/seeds/choose_seeds.h"
#include "core/estimate/spread.h"

namespace influence {

struct Wave {
  Vec<NodeId> nodes;
  Vec<Estimate> gains;  // of the first 0, 1, 2, ... nodes over the request's given seeds
  double work = 0;      // of the reverse sets
};

// Unless it `insists` on the tolerance, measuring the gains takes only a small part of the work of choosing them.
Wave choose_wave(const Scenario& scenario, SeedRequest request, double tolerance, bool insists);

}  // namespace influence
