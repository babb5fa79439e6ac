// Two unbiased estimators of the gain of each seed in a list, over the seeds before it.
#pragma once

#include "core/cascade/cascade.h"
#include "core/seeding/ranking.h"

namespace influence {

// By rank, where rank 0 is the given seeds.
struct PrefixDraws {
  Vec<double> gains, variances;  // the variance is of the sum of the gains so far
  double count = 0, work = 0;
  double least_count = 0;  // to trust the result, however small its variance
  double unseen = 0;       // the chance of an outcome that the variance may have missed

  double work_per_draw() const { return count == 0 ? 0 : std::max(work / count, 1.0); }
};

// Every draw is independent of all earlier ones. `before` is an earlier draw of the same kind, or empty.
class PrefixEstimator {
 public:
  PrefixEstimator(SetSampler& sampler, const RankingRequest& request);

  PrefixDraws draw_sets(double count, const PrefixDraws& before);
  PrefixDraws draw_cascades(double wanted, const PrefixDraws& before);

 private:
  uint64_t next_seed() { return substream(request_.random_seed, 2, streams_++); }
  void add_sets(const Roots& roots, bool roots_are_seeds, double wanted, double work_per_set, PrefixDraws& draws);
  void add_cascade(Cascade& cascade, PrefixDraws& sums) const;

  SetSampler& sampler_;
  const RankingRequest& request_;
  uint32_t ranks_;
  Vec<NodeId> seeds_;
  Vec<uint32_t> rank_of_;  // by node; `ranks_` if it is no seed
  PerWorker<Cascade> cascades_;
  uint64_t streams_ = 0;
};

}  // namespace influence
