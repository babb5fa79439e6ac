// The spread of each prefix of a list of seeds, on fresh samples that are common to all prefixes.
#pragma once

#include "core/seeding/set_sampler.h"

namespace influence {

struct RankingRequest {
  Span<NodeId> given;
  Span<NodeId> picks;
  double tolerance = 0.01;  // on the last row
  uint64_t random_seed = 0;
  double work_cap = 3e8;
  bool counts_given = true;  // if not, spreads and errors are of what the picks add to the given seeds
};

struct Ranking {
  struct Row {
    double gain, spread, error;
  };
  Vec<Row> rows;        // for the given seeds alone, then for each pick
  bool capped = false;  // the cap on the work left the error above the tolerance
};

Ranking measure_ranking(SetSampler& sampler, const RankingRequest& request);

}  // namespace influence
