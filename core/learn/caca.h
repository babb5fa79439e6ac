// Content-aware credit assignment: Algorithm 4 and Equations 13 and 14 of Khurana, Logins and Karras (CIKM 2020).
#pragma once

#include <functional>

#include "core/evidence/evidence.h"
#include "core/evidence/match_moments.h"
#include "core/model/model.h"

namespace influence {

// The match moments, over the items of the evidence, for the listed targets of each source.
using MomentsOf = std::function<Vec<MatchMoments>(const Lists<NodeId>& targets)>;

// Sets the weights of a model that has its graph and interests.
void fit_caca(Model& model, const Evidence& evidence, const Catalog& catalog, const MomentsOf& moments_of);

}  // namespace influence
