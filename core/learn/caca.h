// Content-aware credit assignment: Algorithm 4 and Equations 13 and 14 of Khurana, Logins and Karras (CIKM 2020).
#pragma once

#include <functional>

#include "core/evidence/evidence.h"
#include "core/evidence/match_moments.h"
#include "core/graph/network_builder.h"
#include "core/learn/fitted_weights.h"

namespace influence {

// The match moments, over the items of the evidence, for the listed targets of each source.
using MomentsOf = std::function<Vec<MatchMoments>(const Lists<NodeId>& targets)>;

FittedWeights fit_caca(const Network& network, const Evidence& evidence, const Catalog& catalog,
                       const MomentsOf& moments_of);

}  // namespace influence
