// What the trials say about every edge's weight, tried or not.
//
// A weight has a beta prior. The logarithm of the prior's mean is linear in the logarithms of the target's in-degree,
// the source's out-degree and, if there is one, an earlier guess of the weight. Those coefficients and the prior's
// width are fitted to all trials, so each trial informs all edges.
#pragma once

#include <array>

#include "core/graph/graph.h"
#include "core/learn/record.h"

namespace influence {

class PooledPosterior {
 public:
  static constexpr size_t kTerms = 4;
  using Terms = std::array<double, kTerms>;

  // `guesses` are by edge, or empty. The graph and the records must outlive this.
  PooledPosterior(const Graph& graph, const EdgeRecords& records, Vec<double> guesses);

  // Thompson sampling: one draw of the coefficients, then of each weight.
  Vec<double> draw_weights(uint64_t random_seed) const;

  // The mean and an approximate 95% interval.
  struct Belief {
    double mean, lower, upper;
  };
  Belief belief(NodeId target, EdgeId edge) const;

 private:
  struct Tried {
    Terms terms;
    Record record;
    double mean = 0;  // of the prior
  };

  Terms terms(NodeId target, EdgeId edge) const;
  double prior_mean(const Terms& terms, const Terms& coefficients) const;
  double improve_coefficients(Vec<Tried>& tried);
  void fit_dispersion(Span<Tried> tried);

  const Graph& graph_;
  const EdgeRecords& records_;
  Vec<double> log_guesses_;
  Vec<float> log_in_degrees_, log_out_degrees_;  // less their means over the edges
  double mean_log_guess_ = 0;

  Terms coefficients_{};
  std::array<Terms, kTerms> spread_{};  // a matrix that turns standard normal draws into the coefficients' errors
  double dispersion_;                   // the prior's variance over (mean * (1 - mean))^2
};

}  // namespace influence
