// The default learner: influence, told apart from a background.
//
// A node's rate of acting on an item is the sum of influence (influence_fit.h) and the background (background_fit.h).
// EM shares each action's credit among their terms, as for a Hawkes process (Veen and Schoenberg, 2008), and refits
// each half to its credit until the shares settle. Every factor is computed without the action that it is to explain,
// as in collapsed variational Bayes (Asuncion, Welling, Smyth and Teh, 2009).
#pragma once

#include "core/evidence/history.h"
#include "core/graph/communities.h"
#include "core/model/model.h"

namespace influence {

// The model has its network and its diffusion, and gets the rest. `slack` is that of derived interests, or empty.
// Returns each item's adoptions.
Vec<uint32_t> fit_pooled(ModelData& model, const History& history, Span<float> slack, Span<Communities> communities);

}  // namespace influence
