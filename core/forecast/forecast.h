// Forecasts of live items, by what the model learned for the purpose, or else by its weights and delays.
//
// The model has delays. A horizon is a time from each item's now, and may be kNever.
#pragma once

#include "core/estimate/outcomes.h"
#include "core/forecast/adopter.h"
#include "core/forecast/live_item.h"

namespace influence {

// By item: how many more act.
Vec<Outcomes> forecast_sizes(const Model& model, Span<LiveItem> items, double horizon, double confidence,
                             const Precision& precision);

struct AdopterQuery {
  size_t k;
  std::optional<double> horizon;  // without one, the question is who is the very next after the latest action
  Span<Event> all_actions;        // on any item, which show who has been active lately
  size_t node_bound;              // of all their nodes
};

// By item: the likeliest k, in that order.
Vec<Vec<Adopter>> forecast_adopters(const Model& model, Span<LiveItem> items, const AdopterQuery& query,
                                    const Precision& precision);

}  // namespace influence
