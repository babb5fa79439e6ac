#pragma once

#include "core/evidence/catalog.h"
#include "core/evidence/times.h"
#include "core/model/model.h"

namespace influence {

// A model, and a log in its node and feature numbers. Nodes beyond the model's have no edges.
struct Trial {
  const Model& model;
  const ActionLog& log;
  const Catalog& catalog;
  // An exposure that began after this time has no outcome yet, and is left out.
  double latest_start = std::numeric_limits<double>::infinity();
  double end = find_end(log, kNever);
};

// How many of these nodes follow the actor of the average action.
double followers_per_action(const Trial& trial, Span<NodeId> nodes);

}  // namespace influence
