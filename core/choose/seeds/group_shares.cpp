#include "core/choose/seeds/group_shares.h"

#include "core/base/spans.h"
#include "core/estimate/reverse_estimator.h"

namespace influence {

Vec<Figure> estimate_shares(SetSampler& sampler, Span<Group> groups, Span<NodeId> given, Span<NodeId> picks,
                            double usual_share, const Precision& precision) {
  constexpr double kFewestSets = 64;
  constexpr uint64_t kStream = 5;  // the lower ones chose the seeds
  report_progress("measuring the groups' shares");
  const Vec<NodeId> seeds = concatenated(given, picks);
  const auto count = static_cast<double>(groups.size());
  const auto allowed_errors = [&](Span<Figure> share) {
    const double scale = std::max({std::sqrt(count) * share[0].mean, usual_share, 1e-9});
    return Vec<double>{precision.tolerance * scale};
  };
  Random random(substream(precision.random_seed, kStream));
  Vec<Figure> shares;
  for (const Group& group : groups) {
    double unsampled = 0;
    for (const NodeId seed : seeds) unsampled += group.has(seed) ? sampler.unsampled_value(seed) : 0;
    double work_per_set = 0;
    const auto measure = [&](double work) {
      const double trials = std::ceil(std::max(work_per_set == 0 ? 0 : work / work_per_set, kFewestSets));
      const double work_before = sampler.work();
      const double hits =
          sampler.count_stopped({group.roots, static_cast<uint64_t>(trials), seeds, random(), work_per_set});
      work_per_set = std::max((sampler.work() - work_before) / trials, 1.0);
      Figure share = figure_of_sets(hits, trials, group.roots.sampled_value / group.value);
      share.mean = std::min(unsampled / group.value + share.mean, 1.0);
      return Measurement{{share}, work_per_set * trials};
    };
    const Estimator estimator{0, measure};
    shares.push_back(measure_to(allowed_errors, {&estimator, 1}, precision.budget / count)[0]);
  }
  return shares;
}

}  // namespace influence
