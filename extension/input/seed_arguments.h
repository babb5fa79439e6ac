// The arguments that every function that chooses seeds has.
#pragma once

#include "core/choose/seeds/choose_seeds.h"
#include "extension/input/question.h"

namespace influence::pg {

inline double read_epsilon(const Call& call) { return call.real("epsilon", Bounds::between(0, 1)); }

// How much may be picked: the count, `node_costs` and `budget`.
struct Allowance {
  Allowance(const Call& call, const Model& model, const char* count_name = "k");

  size_t count = 0;
  Vec<double> costs;  // by node, infinite without a row; empty without a budget
  double budget = 0;
};

// Reads the count, `candidates`, `exclude`, `node_costs`, `budget`, `epsilon` and `random_seed`.
class SeedArguments {
 public:
  // The question's seeds are given. They, its removed nodes and `unavailable` are no candidates.
  SeedArguments(const Call& call, const Question& question, Span<NodeId> unavailable = {}, const char* count = "k");
  SeedArguments(const SeedArguments&) = delete;
  SeedArguments& operator=(const SeedArguments&) = delete;

  // Points into this object.
  const SeedRequest& request() const { return request_; }

 private:
  Vec<NodeId> candidates_;
  Vec<double> costs_;
  SeedRequest request_;
};

// Chooses a wave of seeds and returns it as the call's rows, with gains measured to the optional `tolerance`.
void emit_wave(Call& call, const Scenario& scenario, const SeedRequest& request);

}  // namespace influence::pg
