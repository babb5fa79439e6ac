// The arguments that every function that chooses seeds has.
#pragma once

#include "core/seeding/choose_seeds.h"
#include "extension/input/sets.h"

namespace influence::pg {

// Reads the count, `candidates`, `exclude`, `node_costs`, `budget`, `epsilon` and `random_seed`.
class SeedArguments {
 public:
  // `unavailable` are the ascending nodes that are no candidates in any case.
  SeedArguments(const Call& call, const Model& model, Span<NodeId> unavailable, const char* count = "k");
  SeedArguments(const SeedArguments&) = delete;
  SeedArguments& operator=(const SeedArguments&) = delete;

  // Points into this object.
  const SeedRequest& request() const { return request_; }

 private:
  Vec<NodeId> candidates_;
  Vec<double> costs_;
  SeedRequest request_;
};

}  // namespace influence::pg
