// The arguments that every question about a given set of seeds shares.
#pragma once

#include "core/spread/estimate.h"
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

// The arguments `model`, `seeds`, `node_values`, `tolerance` and `random_seed`.
class Question {
 public:
  explicit Question(const Call& call)
      : model(open_model(call)),
        precision(read_precision(call)),
        seeds_(IdResolver::nodes(call, *model).required_set("seeds")),
        values_(read_values_to_measure(call, *model, seeds_.unknown)) {}

  Campaign campaign() const { return {*model, seeds_.known, values_.by_node}; }
  // Seeds outside the model reach only themselves.
  double with_unknown_seeds(double spread) const { return spread + values_.unknown_total; }

  const OpenModel model;
  const Precision precision;

 private:
  IdResolver::Set seeds_;
  NodeNumbers values_;
};

// The argument `eta`, if it is given.
inline std::optional<double> read_eta(const Call& call, const Model& model) {
  if (call.is_null("eta")) return std::nullopt;
  if (model.diffusion != Diffusion::kLinearThreshold) {
    throw Error(Fault::kInvalidArgument, "eta is for LT models only", "Leave eta out: this model's diffusion is 'ic'.");
  }
  return call.real("eta", {0, 1});
}

}  // namespace influence::pg
