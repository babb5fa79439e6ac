#include "core/rounds/wave.h"

namespace influence {

Wave choose_wave(const WeightedGraph& weighted, Span<double> values, SeedRequest request,
                 std::optional<double> tolerance) {
  constexpr double kLeastWork = 1e5;
  SetSampler sampler(weighted, values);
  request.certifies = false;
  Wave wave{choose_seeds(sampler, request).nodes, {}};
  if (wave.nodes.empty()) return wave;
  RankingRequest measuring{request.given, wave.nodes};
  measuring.random_seed = request.random_seed;
  measuring.counts_given = false;
  if (tolerance) {
    measuring.tolerance = *tolerance;
  } else {
    measuring.work_cap = std::max(sampler.work() / 8, kLeastWork);
  }
  wave.ranking = measure_ranking(sampler, measuring);
  wave.ranking.capped = wave.ranking.capped && tolerance;
  return wave;
}

}  // namespace influence
