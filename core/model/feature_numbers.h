// The numbers that a model holds for each feature, as columns of node_features.
#pragma once

#include <array>

#include "core/model/model.h"

namespace influence {

struct FeatureNumber {
  const char* name;
  Frozen<double> ModelData::*values;
  double low, high;
  double unless_given;
};

// calt_define reads these, and calt_node_features lists them in this order.
inline constexpr std::array kFeatureNumbers{
    FeatureNumber{"strength", &ModelData::strength, 0, kLargestStrength, 1},
    FeatureNumber{"effect", &ModelData::effect, -kLargestEffect, kLargestEffect, 0}};

// Collects the numbers while rows stream in.
class FeatureNumbers {
 public:
  // Makes the feature known. It may get the same number many times, but not two different ones.
  void add(size_t column, IdCollector& features, const Id& feature, double number);
  // `final_feature` gives the model's number of each feature, by order of arrival.
  void store_in(ModelData& model, Span<FeatureId> final_feature) const;

 private:
  std::array<Vec<std::optional<double>>, kFeatureNumbers.size()> given_;  // by order of arrival
};

}  // namespace influence
