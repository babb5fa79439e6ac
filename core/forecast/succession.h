// Who acts next on a live item, by what a model learned of its log.
#pragma once

#include "core/forecast/adopter.h"
#include "core/forecast/prospects.h"

namespace influence {

// The k nodes with the best chance of taking one given place in the stretch, among the model's and the recent ones,
// which are below `node_bound`. What the chances of all nodes leave of 1 belongs to newcomers.
//
// The model has a Succession, and Prospects::prepare has run.
Vec<Adopter> rank_adopters(const Model& model, const LiveItem& item, const Stretch& stretch,
                           const RecentActions& recent, size_t node_bound, size_t k, Prospects& prospects);

}  // namespace influence
