// From a corpus to named topics.
#pragma once

#include "core/topics/weighting.h"

namespace influence {

inline constexpr uint32_t kMostTopics = 1000;

struct TopicOptions {
  std::optional<uint32_t> topics;  // by default, from the number of texts
  bool with_idf = false;
  uint64_t random_seed = 0;
};

// One word of one topic. The views last while the row is visited.
struct TopicWord {
  std::string_view feature;
  uint32_t rank;
  std::string_view word;
  double probability;  // of the word in the topic
  std::string_view stem;
  float weight;  // how many of the stem's occurrences belong to the topic
  std::optional<float> idf;
};

// Visits the words of each topic by rank, the heaviest topic first. Visits nothing if the texts share no word.
void fit_topics(const Corpus& corpus, const Weighting& weighting, const TopicOptions& options,
                const std::function<void(const TopicWord&)>& visit);

}  // namespace influence
