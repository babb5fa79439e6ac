// The weight of u -> v at match h is
//
//   traits(u, v) * source(u) * target(v) * edge(u, v) * (base + boost * h)
//
// Every multiplier, and every strength in h, has a gamma prior of mean 1 whose shape is fitted. Each round of EM shares
// the credit for each adoption among its causes, and then sets each multiplier to its posterior mean.
#include "core/learn/pooled.h"

#include "core/base/build_lists.h"
#include "core/learn/edge_traits.h"
#include "core/learn/shrinkage.h"
#include "core/learn/threshold_fit.h"
#include "core/model/message.h"

namespace influence {
namespace {

// The traits go first, so that nodes and edges explain only what the traits cannot.
constexpr int kTraitRounds = 3;
constexpr int kStrengthRounds = 3;
constexpr int kRoundsPerStrengthRound = 2;
constexpr int kStrengthSteps = 6;

// One value for each of the two terms of a weight.
struct WeightTerms {
  double base = 0;
  double boost = 0;

  void operator+=(const WeightTerms& other) { *this = {base + other.base, boost + other.boost}; }
};

class PooledFit {
 public:
  PooledFit(const Network& network, Diffusion diffusion, const Observations& observations)
      : network_(network),
        diffusion_(diffusion),
        graph_(network.graph),
        seen_(observations),
        edges_(graph_.edge_count()),
        source_(graph_.node_count(), 1),
        target_(source_),
        share_(seen_.parents.values.size()),
        causes_(seen_.count()) {
    weights_.strength.assign(network_.features.size(), 1);
    seen_.sum_matches(weights_.strength, matches_);
    start_terms();
  }

  void fit_traits(Span<EdgeTraits> traits) {
    std::array<std::array<double, UINT8_MAX + 1>, std::tuple_size_v<EdgeTraits>> values{};
    for (auto& value : values) value.fill(1);
    for (int round = 0; round < kTraitRounds; ++round) {
      share_credit();
      fit_terms();
      for (size_t trait = 0; trait < values.size(); ++trait) {
        GammaPrior weak;
        fit_multipliers(values[trait], weak, [&](EdgeId edge) { return traits[edge][trait]; });
      }
    }
  }

  void fit_nodes_and_edges() {
    for (int round = 0; round < kRoundsPerStrengthRound; ++round) {
      share_credit();
      fit_targets();
      fit_multipliers(source_, source_prior_, [&](EdgeId edge) { return graph_.source(edge); });
      fit_edge_prior();
      fit_terms();
    }
  }

  void fit_strengths();
  FittedWeights finish() &&;

 private:
  struct Edge {
    float prior = 1;  // the product of the multipliers that it shares with other edges
    float credit = 0;
    float squared_shares = 0;  // the variance of the credit
  };
  Counts edge_counts(EdgeId edge) const {
    const Edge& state = edges_[edge];
    return {state.credit, state.prior * (terms_.base * seen_.exposures[edge] + terms_.boost * matches_.by_edge[edge]),
            state.squared_shares};
  }

  // What multiplies the terms.
  double rate(EdgeId edge) const { return edges_[edge].prior * edge_prior_.posterior_mean(edge_counts(edge)); }

  // An edge with many exposures says more about itself than about a multiplier that it shares, so it is discounted.
  void add_edge(Counts& shared, double multiplier, const Counts& edge) const {
    const double discount = edge_prior_.shape() / (edge_prior_.shape() + edge.expected);
    shared.observed += discount * edge.observed;
    shared.expected += discount * edge.expected / multiplier;
    shared.noise += discount * discount * (edge.noise + edge.expected * edge.expected / edge_prior_.shape());
  }

  // Each term starts by explaining half of the adoptions.
  void start_terms() {
    const double exposures = std::accumulate(seen_.exposures.begin(), seen_.exposures.end(), 0.0);
    const double matches = std::accumulate(matches_.by_edge.begin(), matches_.by_edge.end(), 0.0);
    terms_ = {seen_.count() / std::max(2 * exposures, 1.0), matches > 0 ? seen_.count() / (2 * matches) : 0};
  }

  void share_credit();
  void share_among_parents(uint32_t adoption, double strength, const double* rates, EdgeId first);
  void fit_terms();
  void fit_targets();
  void fit_edge_prior();
  template <class LevelOf>
  void fit_multipliers(std::span<double> values, GammaPrior& prior, const LevelOf& level_of);

  const Network& network_;
  Diffusion diffusion_;
  const Graph& graph_;
  const Observations& seen_;
  Matches matches_;
  FittedWeights weights_;

  WeightTerms terms_;
  WeightTerms credit_;  // for all adoptions
  Vec<Edge> edges_;
  Vec<double> source_, target_;  // by node
  GammaPrior edge_prior_, target_prior_, source_prior_, strength_prior_;

  Vec<float> share_;   // by parent: its credit for the adoption
  Vec<float> causes_;  // by adoption: the sum of its shares, which under IC can exceed 1
};

// A parent's own share is left out of its edge's credit, or else an edge that got lucky once would keep all it got.
void PooledFit::share_among_parents(uint32_t adoption, double strength, const double* rates, EdgeId first) {
  const Lists<EdgeId>& parents = seen_.parents;
  const Run places{parents.begin(adoption), parents.end(adoption)};
  if (places.size() == 1) {
    causes_[adoption] = share_[places.first] = 1;
    return;
  }
  double sum = 0;
  double any = 0;
  for (const uint32_t parent : places) {
    const EdgeId edge = parents.values[parent];
    const double others = edge_prior_.shape() + std::max(0.0F, edges_[edge].credit - share_[parent]);
    const double weight = std::clamp(strength * rates[edge - first] * others, 1e-30, 1.0);
    share_[parent] = static_cast<float>(weight);
    sum += weight;
    any += weight * (1 - any);
  }
  const double scale = 1 / (diffusion_ == Diffusion::kLinearThreshold ? sum : any);
  causes_[adoption] = static_cast<float>(sum * scale);
  for (const uint32_t parent : places) {
    share_[parent] = static_cast<float>(share_[parent] * scale);
  }
}

void PooledFit::share_credit() {
  PerWorker<Vec<double>> all_rates;  // by edge into the target, for each unit of credit
  credit_ = sum_over_keys<WeightTerms>(graph_.node_count(), [&](NodeId target, WeightTerms& sum) {
    const Run adoptions = seen_.adoptions(target);
    if (adoptions.size() == 0) return;
    Vec<double>& rates = all_rates.local();
    rates.clear();
    for (const EdgeId edge : edges_into(graph_, target)) {
      rates.push_back(edges_[edge].prior / (edge_prior_.shape() + edge_counts(edge).expected));
    }
    for (const uint32_t adoption : adoptions) {
      checkpoint();
      const double strength = terms_.base + terms_.boost * matches_.by_adoption[adoption];
      share_among_parents(adoption, strength, rates.data(), graph_.sources.begin(target));
      const double to_base = causes_[adoption] * terms_.base / strength;
      sum += {to_base, causes_[adoption] - to_base};
    }
    for (const EdgeId edge : edges_into(graph_, target)) edges_[edge] = {edges_[edge].prior};
    for (const uint32_t parent : Run{seen_.parents.begin(adoptions.first), seen_.parents.begin(adoptions.last)}) {
      Edge& edge = edges_[seen_.parents.values[parent]];
      edge.credit += share_[parent];
      edge.squared_shares += share_[parent] * share_[parent];
    }
  });
}

void PooledFit::fit_terms() {
  const auto expected = sum_over_keys<WeightTerms>(graph_.edge_count(), [&](EdgeId edge, WeightTerms& sum) {
    sum += {rate(edge) * seen_.exposures[edge], rate(edge) * matches_.by_edge[edge]};
  });
  terms_.base *= GammaPrior().posterior_mean({credit_.base, terms_.base * expected.base});
  terms_.boost *= GammaPrior().posterior_mean({credit_.boost, terms_.boost * expected.boost});
}

void PooledFit::fit_targets() {
  target_prior_.fit(sum_over_keys<Dispersion>(graph_.node_count(), [&](NodeId node, Dispersion& sum) {
    double& multiplier = target_[node];
    Counts counts;
    for (const EdgeId edge : edges_into(graph_, node)) add_edge(counts, multiplier, edge_counts(edge));
    sum += target_prior_.dispersion(counts);
    const double before = std::exchange(multiplier, target_prior_.posterior_mean(counts));
    for (const EdgeId edge : edges_into(graph_, node)) edges_[edge].prior *= static_cast<float>(multiplier / before);
  }));
}

void PooledFit::fit_edge_prior() {
  edge_prior_.fit(sum_over_keys<Dispersion>(
      graph_.edge_count(), [&](EdgeId edge, Dispersion& sum) { sum += edge_prior_.dispersion(edge_counts(edge)); }));
}

// Multipliers that edges with different targets share. `level_of(edge)` says which.
template <class LevelOf>
void PooledFit::fit_multipliers(std::span<double> values, GammaPrior& prior, const LevelOf& level_of) {
  Vec<Counts> counts(values.size());
  for (NodeId target = 0; target < graph_.node_count(); ++target) {
    checkpoint();
    for (const EdgeId edge : edges_into(graph_, target)) add_edge(counts[level_of(edge)], 1, edge_counts(edge));
  }
  Dispersion dispersion;
  for (size_t level = 0; level < values.size(); ++level) {
    counts[level].expected /= values[level];
    dispersion += prior.dispersion(counts[level]);
  }
  prior.fit(dispersion);
  Vec<float> change(values.size());
  for (size_t level = 0; level < values.size(); ++level) {
    const double before = std::exchange(values[level], prior.posterior_mean(counts[level]));
    change[level] = static_cast<float>(values[level] / before);
  }
  for_each_key(graph_.edge_count(), [&](EdgeId edge) { edges_[edge].prior *= change[level_of(edge)]; });
}

// The exposures by feature are dear, so each count of them serves several steps of EM on the adoptions alone.
void PooledFit::fit_strengths() {
  Vec<float> boost(graph_.edge_count());
  const auto plain = sum_over_keys<double>(graph_.node_count(), [&](NodeId target, double& sum) {
    for (const EdgeId edge : edges_into(graph_, target)) {
      const double edge_rate = rate(edge);
      boost[edge] = static_cast<float>(terms_.boost * edge_rate);
      sum += edge_rate * seen_.exposures[edge];
    }
  });
  const Vec<double> expected = seen_.sum_boosts(boost);
  Vec<double>& strength = weights_.strength;
  for (int step = 0; step < kStrengthSteps; ++step) {
    Vec<Counts> counts(strength.size());
    Counts to_base{.expected = terms_.base * plain};
    for (NodeId target = 0; target < graph_.node_count(); ++target) {
      for (const uint32_t adoption : seen_.adoptions(target)) {
        checkpoint();
        const double match = match_of(strength, seen_.matched[adoption]);
        const double unit = causes_[adoption] / (terms_.base + terms_.boost * match);
        to_base.observed += unit * terms_.base;
        for (const FeatureId feature : seen_.matched[adoption])
          counts[feature].add_event(unit * terms_.boost * strength[feature]);
      }
    }
    terms_.base *= GammaPrior().posterior_mean(to_base);
    Dispersion dispersion;
    for (FeatureId feature = 0; feature < strength.size(); ++feature) {
      counts[feature].expected = expected[feature];
      dispersion += strength_prior_.dispersion(counts[feature]);
      strength[feature] = strength_prior_.posterior_mean(counts[feature]);
    }
    strength_prior_.fit(dispersion);
  }
  seen_.sum_matches(strength, matches_);
}

FittedWeights PooledFit::finish() && {
  weights_.base.resize(graph_.edge_count());
  weights_.boost.resize(graph_.edge_count());
  for_each_key(graph_.node_count(), [&](NodeId target) {
    for (const EdgeId edge : edges_into(graph_, target)) {
      weights_.base[edge] = terms_.base * rate(edge);
      weights_.boost[edge] = network_.interests.length(target) == 0 ? 0 : terms_.boost * rate(edge);
    }
  });
  if (diffusion_ == Diffusion::kLinearThreshold) fit_to_threshold(graph_, weights_, seen_, matches_);
  for_each_key(graph_.edge_count(), [&](EdgeId edge) {
    weights_.base[edge] = std::min(weights_.base[edge], 1.0);
    weights_.boost[edge] = std::min(weights_.boost[edge], 1.0);
  });
  if (network_.interests.values.empty()) weights_.boost = Vec<double>();
  return std::move(weights_);
}

}  // namespace

FittedWeights fit_pooled(const Network& network, Diffusion diffusion, const Evidence& evidence, const Catalog& catalog,
                         Span<float> slack) {
  const Observations observations(network, evidence, catalog, slack);
  PooledFit fit(network, diffusion, observations);
  fit.fit_traits(classify_edges(network.graph, evidence.profiles, observations));
  for (int round = 0; round < kStrengthRounds; ++round) {
    report_progress("fitting the weights", round, kStrengthRounds);
    if (!observations.matched.values.empty()) fit.fit_strengths();
    fit.fit_nodes_and_edges();
  }
  return std::move(fit).finish();
}

}  // namespace influence
