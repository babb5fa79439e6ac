// Sources that give a number to each node: node_values and node_costs.
#pragma once

#include "core/model/model.h"
#include "extension/postgres/call.h"

namespace influence::pg {

struct NodeNumbers {
  Vec<double> by_node;       // empty if the argument is NULL
  double unknown_total = 0;  // over the nodes of `unknown`
};

// Reads (node, `column`) from the source `argument`. The numbers are finite and not negative, and a node without a row
// gets `missing`. Rows about other nodes than the model's and those in `unknown` are ignored, but one row must count.
NodeNumbers read_node_numbers(const Call& call, const Model& model, const char* argument, const char* column,
                              double missing, const IdDictionary& unknown = {});

// The argument `node_values`: a node without a row is worth nothing. Without the argument every node is worth 1.
NodeNumbers read_values_to_measure(const Call& call, const Model& model, const IdDictionary& unknown_seeds);

// The same for choosing seeds, which needs a node that is worth something.
NodeNumbers read_node_values(const Call& call, const Model& model, const IdDictionary& unknown_seeds = {});

}  // namespace influence::pg
