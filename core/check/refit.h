// Fitting a part of a log.
#pragma once

#include "core/learn/fit.h"

namespace influence {

// The actions on the flagged items, up to a time.
ActionLog excerpt(const ActionLog& log, Span<char> items, double until = kNever);

// Fits `part` of a history's log, as if the history ended at `end`. Empty if nothing can be learned from it.
std::optional<Model> refit(const Network& network, const History& whole, const ActionLog& part, double end,
                           const FitOptions& options);

}  // namespace influence
