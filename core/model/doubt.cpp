#include "core/model/doubt.h"

#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>

namespace influence {
namespace {

double gamma_factor(double shape, Random& random) {
  // Such a factor is 1 within a thousandth, and the sampler's arithmetic fails far above it.
  constexpr double kCertainShape = 1e6;
  return shape >= kCertainShape ? 1 : boost::random::gamma_distribution<double>(shape)(random) / shape;
}

}  // namespace

Doubt::Doubt(const Scenario& scenario)
    : scenario_(scenario),
      posterior_(scenario.model.posterior),
      common_variance_(std::pow(posterior_.settings[0].level_error, 2)) {
  if (scenario.model.effect.empty()) return;
  const double dilution = Appeal(scenario.model, scenario.message).dilution();
  for (const FeatureId feature : scenario.message) {
    const double slope = scenario.model.effect[feature] > 0 ? dilution : 1;
    common_variance_ += std::pow(slope * posterior_.effect_errors[feature], 2);
  }
}

double Doubt::common_factor(Random& random) const {
  const double normal = boost::random::normal_distribution<double>()(random);
  return std::exp(std::sqrt(common_variance_) * normal - common_variance_ / 2);
}

double Doubt::source_factor(NodeId node, Random& random) const {
  return gamma_factor(posterior_.source_shapes[node], random);
}

double Doubt::own_appeal(Random& random) const { return gamma_factor(posterior_.settings[0].appeal_shape, random); }

Vec<double> Doubt::draw_weights(Span<double> effective, uint64_t random_seed) const {
  const Graph& graph = scenario_.model.graph;
  const auto for_each_node = [&](uint64_t stream, const auto& visit) {
    parallel_ranges(graph.node_count(), kItemsPerTask, [&](size_t begin, size_t end) {
      Random random(substream(random_seed, stream, begin));
      for (auto node = static_cast<NodeId>(begin); node < end; ++node) visit(node, random);
    });
  };
  Random first(random_seed);
  const double common = common_factor(first);
  Vec<double> by_source(graph.node_count());
  for_each_node(0, [&](NodeId source, Random& random) { by_source[source] = common * source_factor(source, random); });

  Vec<double> weights(effective.size());
  for_each_node(1, [&](NodeId target, Random& random) {
    const double own = gamma_factor(posterior_.target_shapes[target], random);
    double total = 0;
    for (EdgeId edge = graph.sources.begin(target); edge < graph.sources.end(target); ++edge) {
      checkpoint();
      const double factor = own * by_source[graph.source(edge)] * gamma_factor(posterior_.edge_shapes[edge], random);
      total += weights[edge] = std::min(1.0, factor * effective[edge]);
    }
    if (!scenario_.is_threshold() || total <= 1) return;
    for (EdgeId edge = graph.sources.begin(target); edge < graph.sources.end(target); ++edge) weights[edge] /= total;
  });
  return weights;
}

}  // namespace influence
