// calt_define.
#include "core/model/define.h"

#include "extension/input/network_sources.h"
#include "extension/storage/model_writer.h"

namespace influence::pg {
namespace {

constexpr std::array<std::string_view, 4> kSchemeNames{"given", "weighted_cascade", "scaled_weighted_cascade",
                                                       "trivalency"};

}  // namespace

INFLUENCE_FUNCTION(calt_define) {
  std::optional<WeightScheme> scheme;
  if (!call.is_null("weights")) scheme = static_cast<WeightScheme>(call.choice("weights", kSchemeNames));
  const EdgeSource edges(call, scheme != WeightScheme::kWeightedCascade && scheme != WeightScheme::kTrivalency);
  std::optional<InterestSource> interests;
  if (!call.is_null("node_features")) interests.emplace(call, /*with_numbers=*/true);

  if (scheme == WeightScheme::kGiven && !edges.has_weights()) {
    throw Error(Fault::kMissingColumn, "edges has no column \"weight\"",
                "Name it in a query: edges => 'SELECT source, target, ... AS weight FROM ...', or leave out weights.");
  }
  const WeightScheme unweighted = interests ? WeightScheme::kScaledWeightedCascade : WeightScheme::kWeightedCascade;
  const DefineOptions options{scheme.value_or(edges.has_weights() ? WeightScheme::kGiven : unweighted),
                              read_diffusion(call), call.real("alpha", Bounds::above(0)), call.real("c", {1}),
                              call.random_seed()};
  const bool directed = call.flag("directed");
  const Delays delays = call.is_null("delay") ? Delays() : Delays::exponential(call.duration("delay"));

  ModelWriter writer(call, {&edges, interests ? &*interests : nullptr});
  NetworkBuilder builder(directed);
  edges.read_into(builder);
  FeatureNumbers numbers;
  if (interests) interests->read_into(builder, numbers);
  NetworkBuilder::Built built = std::move(builder).build();
  const size_t skipped_rows = built.skipped_rows;
  if (built.network.graph.edge_count() == 0) {
    throw Error(Fault::kInvalidData, "edges has no usable row",
                "A model needs an edge. Rows with a NULL id, and self-loops, are skipped.");
  }

  ModelData model = define_model(std::move(built), options, numbers);
  model.delays = delays;
  model.summary = {{"method", std::string(kSchemeNames[static_cast<size_t>(options.scheme)])},
                   {"directed", directed ? "t" : "f"},
                   {"skipped_rows", std::to_string(skipped_rows)}};
  writer.store(model);
}

}  // namespace influence::pg
