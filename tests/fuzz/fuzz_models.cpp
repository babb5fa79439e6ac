#include <xxhash.h>

#include "core/check/backtest.h"
#include "core/check/credit.h"
#include "core/check/exposures.h"
#include "core/model/doubt.h"
#include "tests/core/clocked_logs.h"
#include "tests/fuzz/properties.h"

namespace influence::tests {
namespace {

constexpr Precision kRough{.tolerance = 0.3, .budget = 1e4};
constexpr std::array<NodeId, 1> kSeeds{0};

ModelData with_text_ids(ModelData model) {
  IdAppender ids;
  ids.append(Id::of(INT64_MIN));
  for (NodeId node = 1; node < model.nodes.size(); ++node) ids.append({true, 0, std::string(node, 'a')});
  model.nodes = std::move(ids).finish();
  return model;
}

// The low bits of `variant` pick the diffusion and the arrays. A log this small teaches no signs, so they are made up.
ModelData trained_model(uint64_t variant) {
  ModelData model = model_with_forecaster();
  model.diffusion = static_cast<Diffusion>(variant % 2);
  model.summary["detects_influence"] = "t";
  if ((variant & 2) != 0) {
    Growth::Settings settings = model.growth.settings[0];
    settings.slopes.fill(0.5);
    model.growth.settings = Vec<Growth::Settings>{settings};
    model.growth.usual_signs.fill(model.growth.scale);
  }
  if ((variant & 4) != 0) model.succession = {};
  if ((variant & 8) != 0) model.growth = {};
  return model;
}

// Between them they have every array.
std::vector<Chunks> stored_models() {
  std::vector<Chunks> models;
  for (uint64_t variant = 0; variant < 16; ++variant) {
    models.push_back(encode(variant % 3 == 0 ? with_text_ids(model_to_store(variant)) : model_to_store(variant)));
    models.push_back(encode(trained_model(variant)));
  }
  return models;
}

Chunks tamper_with_header(Chunks chunks, std::string_view edits) {
  std::string& header = chunks[0];
  header.resize(header.size() - sizeof(uint64_t));
  for (; edits.size() >= 4; edits.remove_prefix(4)) apply_edit(edits, header);
  const uint64_t checksum = XXH3_64bits(header.data(), header.size());
  header.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
  return chunks;
}

// Items before, during and after the trained model's own log.
TestLog log_for(const Model& model) {
  TestLog log{model, {}};
  for (const double start : {-1e15, 1e13, 1e15}) {
    const ItemId item = log.item_count();
    log.features.push_back(item < model.features.size() ? std::set{item} : std::set<FeatureId>());
    for (NodeId node = item; node < model.nodes.size(); node += 2)
      log.actions.push_back({node, item, start + std::floor(node / 4.0) * kHour});
  }
  return log;
}

bool doubts_soundly(const Model& model) {
  const Scenario scenario{model, Message(std::min(model.features.size(), 1U), 0)};
  if (!is_sound_forecast(launch_cascade(scenario, kSeeds, 0.9, kRough))) return false;
  return !Doubt::is_known(model) ||
         std::ranges::all_of(Doubt(scenario).draw_weights(effective_weights(model, scenario.message), 1),
                             [](double weight) { return weight >= 0 && weight <= 1; });
}

bool spreads_soundly(const Model& model) {
  const Scenario scenario{.model = model, .deadline = model.delays.are_known() ? kHour : kNever};
  const double spread = estimate_spread(scenario, kSeeds, kRough).spread;
  return spread >= 1 && spread < kNever;
}

// Forged rates of the background may overflow, so these three leave the figures alone and check whom they are about.
bool credits_only_neighbours(const Model& model) {
  const TestLog log = log_for(model);
  bool sound = true;
  assign_credit({model, log.log(), log.catalog()}, {}, [&](ItemId, NodeId node, Span<Cause> causes) {
    for (const Cause& cause : causes)
      sound = sound && (cause.source == Cause::kBackground || model.graph.find_edge(cause.source, node));
  });
  return sound;
}

bool exposes_each_adopter(const Model& model) {
  const TestLog log = log_for(model);
  bool sound = true;
  list_exposures({model, log.log(), log.catalog()}, [&](NodeId node, Span<Exposure> exposures) {
    for (const Exposure& exposure : exposures)
      sound = sound && exposure.adopted == !log.parents(node, exposure.item, model.max_delay).empty();
  });
  return sound;
}

bool replays_each_action(const Model& model) {
  const TestLog log = log_for(model);
  size_t actors = 0;
  backtest({model, log.log(), log.catalog()}, log.items(), Vec<uint32_t>(log.item_count()), kRough,
           [&](const Replay& replay) { actors += replay.actors; });
  return actors == log.actions.size();
}

constexpr std::array kChecks{is_sound_model,          doubts_soundly,       spreads_soundly,
                             credits_only_neighbours, exposes_each_adopter, replays_each_action};

}  // namespace
}  // namespace influence::tests

// The first byte picks a model, and whether the edits go to its arrays or its header. The second picks what is asked of
// it, and the rest are the edits. Two bytes alone thus give a whole model, so no seed corpus is needed.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace influence::tests;
  static const std::vector<Chunks> models = stored_models();
  if (size < 2) return 0;
  const auto choice = static_cast<uint8_t>(data[0]);
  const Chunks& model = models[choice % models.size()];
  const std::string_view edits(data + 2, size - 2);
  const Chunks forged = choice / models.size() == 7 ? tamper_with_header(model, edits) : tamper(model, edits);
  if (!refused_or_sound(forged, kChecks[static_cast<uint8_t>(data[1]) % kChecks.size()])) std::abort();
  return 0;
}
