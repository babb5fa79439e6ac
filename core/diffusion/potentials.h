// A node's potential: an upper bound on the value that it reaches as the only seed, its own included.
//
// Forward samplers need this to know what they have not seen. It starts as an upper confidence bound from reverse sets,
// which hold a node in proportion to its spread, however that comes about. Then sweeps of the union bound
// U(u) <= value(u) + sum of w(u, v) U(v) tighten it. A sweep keeps a valid bound valid, so none has to converge.
#pragma once

#include "core/diffusion/weighted_graph.h"

namespace influence {

// By node, in units of the mean of `values`, and never 0. `weights` are by position among the model's OutEdges.
Vec<float> bound_potentials(const WeightedGraph& weighted, Span<double> values, Span<double> weights);

}  // namespace influence
