// The source `groups`, and numbers by group as JSON.
#pragma once

#include "core/model/scenario.h"
#include "extension/postgres/call.h"

namespace influence::pg {

struct NodeGroups {
  // An object with every group's name. `numbers` go with `members`, and the other groups get null.
  std::string to_json(Span<double> numbers) const;

  IdDictionary names;
  Vec<bool> has_value;    // by name
  Lists<NodeId> members;  // ascending, for each group that has value
};

// Reads (node, group). Rows about other nodes than the model's are ignored, but one group must be worth something.
NodeGroups read_node_groups(const Call& call, const Scenario& scenario);

}  // namespace influence::pg
