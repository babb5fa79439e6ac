// Who was there when, from the periods in which each node acted.
//
// This is the Pareto/NBD model (Schmittlein, Morrison and Colombo, 1987), run in both directions. A node acts at its
// own gamma-distributed rate while it is there. Some share of the nodes joins, and some share leaves, at a uniform
// time; both are fitted by EM. Periods are counted instead of actions, since a burst says no more than one action.
#pragma once

#include "core/evidence/action_log.h"
#include "core/model/background.h"

namespace influence {

Vec<Stay> fit_stays(const ActionLog& log, const Calendar& calendar);

// Periods in each of which a node that is there acts about equally often. Where people leave, the same number of
// actions takes longer, so a silence says more.
Vec<double> find_even_periods(const ActionLog& log);

}  // namespace influence
