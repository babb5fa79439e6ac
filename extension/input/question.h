// The arguments that questions about seeds and features share.
#pragma once

#include "core/estimate/spread.h"
#include "extension/input/node_numbers.h"
#include "extension/input/sets.h"
#include "extension/storage/model_reader.h"

namespace influence::pg {

// The arguments `tolerance` and `random_seed`.
inline Precision read_precision(const Call& call) {
  return {call.real("tolerance", Bounds::above(0, 1)), call.random_seed()};
}

inline void notice_if_capped(bool capped) {
  if (capped) notify("sampling stopped at its cap on work, so sampling_error is wider than the tolerance asks");
}

// The arguments `model`, `features`, `within`, `removed`, `seeds` and `node_values`, as far as the function has them.
class Question {
 public:
  enum class Asks : uint8_t { kAboutSeeds, kForSeeds };

  Question(const Call& call, Asks asks, const char* seeds = "seeds");
  Question(const Question&) = delete;
  Question& operator=(const Question&) = delete;

  const Model& model() const { return *model_; }
  const Scenario& scenario() const { return scenario_; }
  // Ascending, and without the removed ones.
  Span<NodeId> seeds() const { return seeds_.known; }
  // Seeds outside the model reach only themselves.
  const IdDictionary& unknown_seeds() const { return seeds_.unknown; }
  double with_unknown_seeds(double spread) const { return spread + values_.unknown_total; }
  // The ascending nodes that cannot be picked: the seeds, the removed, and these.
  Vec<NodeId> unavailable(Span<NodeId> others = {}) const;

 private:
  const OpenModel model_;
  IdResolver::Set seeds_, removed_;
  NodeNumbers values_;
  Scenario scenario_;
};

// The argument `eta`, if it is given.
std::optional<double> read_eta(const Call& call, const Scenario& scenario);

}  // namespace influence::pg
