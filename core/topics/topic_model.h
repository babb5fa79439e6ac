// Fitted topics, and labelling texts with them.
#pragma once

#include "core/topics/mixture.h"
#include "core/topics/weighting.h"

namespace influence {

struct TopicModel {
  IdDictionary features;
  Vocabulary vocabulary;
  TopicTable<float> probabilities;  // P(term | feature)
};

// Makes a model from the rows of fit_topics, whether they are fresh or have been kept in a table and edited.
class TopicModelBuilder {
 public:
  void add(const Id& feature, std::string_view stem, double weight, std::optional<double> idf);
  // Nothing if no row was added.
  std::optional<TopicModel> build() &&;

 private:
  BagCollector weights_;  // by feature
  Vec<float> idf_;        // by stem in order of arrival, and 0 for none
};

// Visits, for each item in order, the features whose share of it is above the threshold, the largest first. Without a
// threshold, an item that has a known word gets at least one feature. An item's rows depend on no other item.
void label_texts(const Corpus& corpus, const TopicModel& model, const Weighting& weighting,
                 std::optional<double> threshold, const std::function<void(ItemId, FeatureId, double share)>& visit);

}  // namespace influence
