// calt_train.
#include "core/check/train.h"

#include "extension/input/log_sources.h"
#include "extension/input/network_sources.h"
#include "extension/postgres/temporary_file.h"
#include "extension/shards/shards.h"
#include "extension/storage/model_writer.h"

namespace influence::pg {
namespace {

constexpr std::array<std::string_view, 2> kMethodNames{"pooled", "caca"};

TrainOptions read_options(const Call& call) {
  const auto optional_share = [&](const char* name) {
    return call.is_null(name) ? std::nullopt : std::optional(call.real(name, {0, 1}));
  };
  const TrainOptions options{.fit = {.method = static_cast<Method>(call.choice("method", kMethodNames)),
                                     .diffusion = read_diffusion(call),
                                     .derives_interests = call.is_null("node_features"),
                                     .interest_threshold = optional_share("interest_threshold")},
                             .holdout = call.real("holdout", {.high = 1, .excludes_high = true}),
                             .min_auc = optional_share("min_auc"),
                             .random_seed = call.random_seed()};
  if (options.min_auc && options.holdout == 0) {
    throw Error(Fault::kInvalidArgument, "min_auc needs items to be held out", "Leave out holdout => 0.");
  }
  if (options.fit.interest_threshold && !options.fit.derives_interests) {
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

struct Sources {
  bool directed;
  ActionSource actions;
  EdgeSource edges;
  std::optional<ItemFeatureSource> item_features;
  std::optional<InterestSource> interests;
};

ModelData read_and_train(const Sources& sources, const std::vector<Partition>& partitions, const TrainOptions& options,
                         double max_delay, SpillFile& spill_file) {
  NetworkBuilder builder(sources.directed);
  IdCollector item_ids;
  CatalogCollector catalog_rows(item_ids, builder.features());
  ActionCollector action_rows(builder.nodes(), item_ids, &spill_file);
  sources.edges.read_into(builder);
  if (sources.interests) sources.interests->read_into(builder);
  if (sources.item_features) sources.item_features->read_into(catalog_rows);
  Shards shards(partitions);
  const bool is_sharded = !shards.empty();
  is_sharded ? shards.add_ids(builder.nodes(), item_ids) : sources.actions.read_into(action_rows);
  const size_t rows = catalog_rows.rows() + (is_sharded ? shards.rows() : action_rows.rows());

  NetworkBuilder::Built built = std::move(builder).build();
  const IdCollector::Sorted items = item_ids.sorted();
  const Catalog catalog = std::move(catalog_rows).build(items.final_number, built.final_feature);
  item_ids = IdCollector();
  const IdDictionary& nodes = built.network.nodes;
  const LogParts parts = is_sharded ? shards.take_parts(nodes, items.dictionary)
                                    : make_parts(action_rows, {built.final_node, nodes.size(), items.final_number});

  ActionLog log;
  for (const auto& part : parts) {
    ActionLog more =
        part->examine({built.network.graph, catalog, max_delay}, Vec<char>(items.dictionary.size(), 1)).sample;
    log = part == parts.front() ? std::move(more) : merge_logs(log, more);
  }
  double end = -kNever;
  for (const Action& action : log.first.values) end = std::max(end, action.time);
  ModelData model = train(std::move(built.network), items.dictionary, {log, catalog, end, max_delay}, options);
  Summary& summary = model.summary;
  summary["skipped_rows"] = std::to_string(built.skipped_rows + rows - log.size() - catalog.features.values.size());
  if (is_sharded) {
    summary["shards"] = std::to_string(shards.count());
    summary["shard_bytes"] = std::to_string(shards.bytes());
  }
  return model;
}

}  // namespace

INFLUENCE_FUNCTION(calt_train) {
  const TrainOptions options = read_options(call);
  const Sources sources{call.flag("directed"), ActionSource(call), EdgeSource(call, false),
                        ItemFeatureSource::open(call, options.fit.interest_threshold.has_value()),
                        options.fit.derives_interests ? std::nullopt : std::optional(InterestSource(call))};
  ModelWriter writer(call, {&sources.actions, &sources.edges, sources.item_features ? &*sources.item_features : nullptr,
                            sources.interests ? &*sources.interests : nullptr});
  const double max_delay = call.is_null("max_delay") ? kNoMaxDelay : call.duration("max_delay");
  TemporaryFile spill_file;
  ModelData model;
  try {
    model = read_and_train(sources, find_partitions(call, sources.actions), options, max_delay, spill_file);
  } catch (const ShardFailed& failure) {
    notify_unsharded(failure.reason);
    model = read_and_train(sources, {}, options, max_delay, spill_file);
  }
  spill_file.close();
  Summary& summary = model.summary;
  summary["method"] = kMethodNames[static_cast<size_t>(options.fit.method)];
  summary.emplace("directed", sources.directed ? "t" : "f");
  if (!call.is_null("max_delay")) summary["max_delay"] = describe_interval(call.datum("max_delay"));
  if (options.fit.interest_threshold) summary["interest_threshold"] = format_number(*options.fit.interest_threshold);
  writer.store(model);
}

}  // namespace influence::pg
