// calt_train.
#include "core/learning/train.h"

#include "extension/input/log_sources.h"
#include "extension/input/network_sources.h"
#include "extension/storage/model_writer.h"

namespace influence::pg {
namespace {

constexpr std::array<std::string_view, 2> kMethodNames{"pooled", "caca"};

TrainOptions read_options(const Call& call) {
  const auto optional_share = [&](const char* name) {
    return call.is_null(name) ? std::nullopt : std::optional(call.real(name, {0, 1}));
  };
  const TrainOptions options{.method = static_cast<Method>(call.choice("method", kMethodNames)),
                             .diffusion = read_diffusion(call),
                             .max_delay = call.is_null("max_delay") ? kNoMaxDelay : call.duration("max_delay"),
                             .derives_interests = call.is_null("node_features"),
                             .interest_threshold = optional_share("interest_threshold"),
                             .holdout = call.real("holdout", {.high = 1, .excludes_high = true}),
                             .min_auc = optional_share("min_auc"),
                             .random_seed = call.random_seed()};
  if (options.min_auc && options.holdout == 0) {
    throw Error(Fault::kInvalidArgument, "min_auc needs items to be held out", "Leave out holdout => 0.");
  }
  if (options.interest_threshold && !options.derives_interests) {
    throw Error(Fault::kInvalidArgument, "interest_threshold has no effect where node_features gives the interests",
                "Leave out one of them.");
  }
  return options;
}

// A spelling that reads back the same under any IntervalStyle.
std::string describe_interval(Datum datum) {
  const Interval& interval = *DatumGetIntervalP(datum);
  const auto field = [](int64_t count, const char* unit) {
    return std::string(count < 0 ? "" : "+").append(std::to_string(count)).append(unit);
  };
  return field(interval.month, " months ") + field(interval.day, " days ") +
         field(interval.time / USECS_PER_HOUR, " hours ") +
         field(interval.time % USECS_PER_HOUR / USECS_PER_SEC, " seconds ") +
         field(interval.time % USECS_PER_SEC, " microseconds");
}

}  // namespace

INFLUENCE_FUNCTION(calt_train) {
  const TrainOptions options = read_options(call);
  const bool directed = call.flag("directed");
  const ActionSource actions(call);
  const EdgeSource edges(call, false);
  const auto item_features = ItemFeatureSource::open(call, options.interest_threshold.has_value());
  std::optional<InterestSource> interests;
  if (!options.derives_interests) interests.emplace(call);
  ModelWriter writer(call,
                     {&actions, &edges, item_features ? &*item_features : nullptr, interests ? &*interests : nullptr});

  NetworkBuilder builder(directed);
  IdCollector item_ids;
  CatalogCollector catalog_rows(item_ids, builder.features());
  ActionCollector action_rows(builder.nodes(), item_ids);
  edges.read_into(builder);
  if (interests) interests->read_into(builder);
  if (item_features) item_features->read_into(catalog_rows);
  actions.read_into(action_rows);
  const size_t rows = catalog_rows.rows() + action_rows.rows();

  NetworkBuilder::Built built = std::move(builder).build();
  const IdCollector::Sorted items = item_ids.sorted();
  const Catalog catalog = std::move(catalog_rows).build(items.final_number, built.final_feature);
  LogParts parts;
  parts.push_back(std::make_unique<LocalPart>(
      std::move(action_rows).build(built.final_node, built.network.nodes.size(), items.final_number)));

  auto [model, action_count] = train(std::move(built.network), items.dictionary, catalog, parts, options);
  Summary& summary = model.summary;
  summary["method"] = kMethodNames[static_cast<size_t>(options.method)];
  summary["directed"] = directed ? "t" : "f";
  summary["skipped_rows"] = std::to_string(built.skipped_rows + rows - action_count - catalog.features.values.size());
  if (!call.is_null("max_delay")) summary["max_delay"] = describe_interval(call.datum("max_delay"));
  writer.store(model);
}

}  // namespace influence::pg
