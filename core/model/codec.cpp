#include "core/model/codec.h"

#include <algorithm>

#include "core/model/validation.h"

namespace influence {
namespace {

// The stored arrays, for writing and for reading.
template <class SomeModel, class Visit>
void for_each_array(SomeModel& model, const Visit& visit) {
  const auto lists = [&](const std::string& name, auto& value) {
    visit(name + ".offsets", value.offsets);
    visit(name + ".values", value.values);
  };
  const auto ids = [&](const std::string& name, auto& value) {
    visit(name + ".numbers", value.numbers);
    lists(name + ".texts", value.texts);
  };
  ids("nodes", model.nodes);
  ids("features", model.features);
  lists("sources", model.graph.sources);
  lists("interests", model.interests);
  visit("base", model.base);
  visit("boost", model.boost);
  visit("strength", model.strength);
  visit("feature_adoptions", model.feature_adoptions);
  ids("trained_items", model.trained_items);
}

// Those that 0.1.0 did not write. They are empty if they are missing.
template <class SomeModel, class Visit>
void for_each_optional_array(SomeModel& model, const Visit& visit) {
  visit("effect", model.effect);
  visit("delays", model.delays.pieces);
  auto& background = model.background;
  visit("background", background.settings);
  visit("period_starts", background.period_starts);
  visit("present_activity", background.present_activity);
  visit("activity", background.activity);
  visit("stays", background.stays);
  for (size_t level = 0; level < kCommunityLevels; ++level) {
    visit("communities." + std::to_string(level), background.communities[level]);
    visit("community_shares." + std::to_string(level), background.community_shares[level]);
  }
  visit("affinities", background.affinities);
  visit("popularity_effects", background.popularity_effects);
  visit("posterior", model.posterior.settings);
  visit("source_shapes", model.posterior.source_shapes);
  visit("target_shapes", model.posterior.target_shapes);
  visit("edge_shapes", model.posterior.edge_shapes);
  visit("effect_errors", model.posterior.effect_errors);
  auto& succession = model.succession;
  visit("succession", succession.settings);
  visit("succession.period_starts", succession.period_starts);
  visit("habits", succession.habits);
  visit("companions.offsets", succession.companions.offsets);
  visit("companions.values", succession.companions.values);
  visit("ranker", succession.ranker.rows);
  auto& growth = model.growth;
  visit("growth", growth.settings);
  visit("node_omens", growth.node_omens);
  for (size_t fold = 0; fold < Growth::kFolds; ++fold)
    visit("growth." + std::to_string(fold), growth.centres[fold].rows);
  for (size_t sign = 0; sign < Growth::kSigns; ++sign)
    visit("growth_sign." + std::to_string(sign), growth.usual_signs[sign].rows);
  visit("growth_scale", growth.scale.rows);
  visit("growth_misses", growth.misses);
  visit("node_actions", model.node_actions);
}

Vec<double> encode_settings(const ModelData& model) {
  return {static_cast<double>(model.diffusion), static_cast<double>(model.link), model.sigmoid_share,
          model.full_match_factor, model.max_delay};
}

void decode_settings(const Vec<double>& settings, ModelData& model) {
  require_in_range(settings.size() == 5, "settings");
  model.diffusion = settings[0] == 0 ? Diffusion::kLinearThreshold : Diffusion::kIndependentCascade;
  model.link = settings[1] == 0 ? Link::kLinear : Link::kSigmoid;
  model.sigmoid_share = std::clamp(settings[2], 0.0, 1.0);
  model.full_match_factor = std::clamp(settings[3], 1.0, std::numeric_limits<double>::max());
  model.max_delay = std::max(settings[4], 1.0);
  require_in_range(encode_settings(model) == settings, "settings");
}

}  // namespace

void encode_model(const ModelData& model, const std::function<void(std::string_view)>& store) {
  Vec<char> summary;
  for (const auto& [name, value] : model.summary) {
    for (const std::string& text : {name, value})
      summary.insert(summary.end(), text.c_str(), text.c_str() + text.size() + 1);
  }
  const Vec<double> settings = encode_settings(model);
  ArchiveWriter archive;
  archive.add("summary", summary);
  archive.add("settings", settings);
  for_each_array(model, [&](const std::string& name, const auto& values) { archive.add(name, values); });
  for_each_optional_array(model, [&](const std::string& name, const auto& values) {
    if (!values.empty()) archive.add(name, values);
  });
  // A reader of format 1 can do without delays, but would give wrong weights without the effects.
  archive.write(model.effect.empty() ? 1 : 2, store);
}

Summary decode_summary(const ArchiveReader& archive) {
  constexpr size_t kMostFields = 1000;
  Vec<char> bytes;
  archive.read("summary", bytes);
  const auto ends = static_cast<size_t>(std::ranges::count(bytes, 0));
  require_in_range(bytes.empty() || (bytes.back() == 0 && ends % 2 == 0 && ends <= 2 * kMostFields), "summary fields");
  Summary summary;
  for (size_t at = 0; at < bytes.size();) {
    const std::string name = &bytes[at];
    at += name.size() + 1;
    at += (summary[name] = &bytes[at]).size() + 1;
  }
  return summary;
}

ModelData decode_model(const ArchiveReader& archive, Shelf* shelf) {
  ModelData model;
  model.summary = decode_summary(archive);
  Vec<double> settings;
  archive.read("settings", settings);
  decode_settings(settings, model);
  const auto for_all_arrays = [&](const auto& visit) {
    const auto unnamed = [&](const std::string&, auto& values) { visit(values); };
    for_each_array(model, unnamed);
    for_each_optional_array(model, unnamed);
  };
  share_arrays(shelf, "model", for_all_arrays, [&] {
    for_each_array(model, [&](const std::string& name, auto& values) { archive.read(name, values); });
    for_each_optional_array(model, [&](const std::string& name, auto& values) {
      if (archive.has(name)) archive.read(name, values);
    });
    validate_model(model);
  });
  return model;
}

}  // namespace influence
