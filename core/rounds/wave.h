// The seeds of one wave of a campaign.
#pragma once

#include "core/seeding/choose_seeds.h"
#include "core/seeding/ranking.h"

namespace influence {

struct Wave {
  Vec<NodeId> nodes;
  Ranking ranking;  // of what the nodes add to the request's given seeds
};

// Without a tolerance, the gains are measured to 1% if that takes less than an eighth of the work of choosing them.
Wave choose_wave(const WeightedGraph& weighted, Span<double> values, SeedRequest request,
                 std::optional<double> tolerance);

}  // namespace influence
