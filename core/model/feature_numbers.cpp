#include "core/model/feature_numbers.h"

namespace influence {

void FeatureNumbers::add(size_t column, IdCollector& features, const Id& feature, double number) {
  const FeatureNumber& rule = kFeatureNumbers[column];
  const auto describe = [&] {
    return "feature " + quote(feature.to_string()) + " has " + rule.name + " " + format_number(number);
  };
  const bool in_range = number >= rule.low && number <= rule.high;
  if (!in_range) {
    throw Error(Fault::kInvalidData, describe(),
                "Give a number from " + format_number(rule.low) + " to " + format_number(rule.high) + ", or NULL for " +
                    format_number(rule.unless_given) + ".");
  }
  const uint32_t arrival = features.add(feature);
  given_[column].resize(features.size());
  std::optional<double>& known = given_[column][arrival];
  if (known && *known != number) {
    throw Error(
        Fault::kInvalidData, describe() + " and also " + format_number(*known),
        "It belongs to the feature, whatever the node. Give one value, or leave the column out of node_features.");
  }
  known = number;
}

void FeatureNumbers::store_in(ModelData& model, Span<FeatureId> final_feature) const {
  for (size_t column = 0; column < kFeatureNumbers.size(); ++column) {
    const FeatureNumber& rule = kFeatureNumbers[column];
    Vec<double> values(model.features.size(), rule.unless_given);
    for (size_t arrival = 0; arrival < given_[column].size(); ++arrival) {
      checkpoint();
      values[final_feature[arrival]] = given_[column][arrival].value_or(rule.unless_given);
    }
    model.*rule.values = std::move(values);
  }
  if (std::ranges::all_of(model.effect, [](double effect) { return effect == 0; })) model.effect = {};
}

}  // namespace influence
