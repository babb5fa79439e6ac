// Measures how far seeds reach into each group, on sets that did not choose them.
#pragma once

#include "core/choose/seeds/set_sample.h"
#include "core/estimate/spread.h"

namespace influence {

// The share of each group's value that the given seeds and the picks reach. The groups divide the work of one spread,
// so each has the tolerance times the root of their number. An error of the tolerance times `usual_share` is always
// small enough.
Vec<Figure> estimate_shares(SetSampler& sampler, Span<Group> groups, Span<NodeId> given, Span<NodeId> picks,
                            double usual_share, const Precision& precision);

}  // namespace influence
