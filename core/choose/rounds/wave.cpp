#include "core/choose/rounds/wave.h"

namespace influence {

Wave choose_wave(const Scenario& scenario, SeedRequest request, double tolerance, bool insists) {
  // About a millisecond.
  constexpr double kLeastWork = 1e5;
  SetSampler sampler(scenario);
  request.certifies = false;
  Wave wave{choose_seeds(sampler, request).nodes, {}};
  const double budget = insists ? kWorkBudget : std::max(kPilotShare * sampler.work(), kLeastWork);
  wave.gains =
      estimate_seed_ranking(sampler, request.given, wave.nodes, {tolerance, request.random_seed, budget}, false);
  wave.gains.back().capped &= insists;
  wave.work = sampler.work();
  return wave;
}

}  // namespace influence
