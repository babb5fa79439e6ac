// The topics of one text, given the topics' terms: the inner loop of both fitting and labelling.
//
// Belief propagation for LDA. Each term's weight is split among the topics in proportion to
//   P(term | topic) * (the weight that the text's other terms gave to the topic in the round before + kTopicPrior).
#pragma once

#include "core/topics/bags.h"

namespace influence {

inline constexpr float kTopicPrior = 0.1F;
inline constexpr float kTermPrior = 0.01F;

// A row with a number for each topic, padded with zeros to whole SIMD registers.
template <class T>
class TopicTable {
 public:
  static constexpr uint32_t kLanes = 8;

  TopicTable(size_t rows, uint32_t topics) : topics_(topics), blocks_((topics + kLanes - 1) / kLanes) { resize(rows); }

  void resize(size_t rows) { values_.resize(rows * blocks_); }
  size_t rows() const { return values_.size() / blocks_; }
  uint32_t topics() const { return topics_; }
  uint32_t blocks() const { return blocks_; }
  std::span<T> operator[](size_t row) { return {reinterpret_cast<T*>(&values_[row * blocks_]), topics_}; }
  Span<T> operator[](size_t row) const { return {reinterpret_cast<const T*>(&values_[row * blocks_]), topics_}; }

 private:
  struct alignas(kLanes * sizeof(T)) Block {
    T lanes[kLanes];
  };

  uint32_t topics_;
  uint32_t blocks_;
  Vec<Block> values_;
};

// Sets each row of `probabilities` to P(term | topic), from each term's weight in each topic. They may be one table.
void estimate_probabilities(const TopicTable<float>& weights, TopicTable<float>& probabilities);

// Weights in fixed point, whose sums do not depend on the order of adding.
using TopicCounts = TopicTable<int32_t>;
inline constexpr float kTallyUnit = 1024;

class Mixer {
 public:
  explicit Mixer(const TopicTable<float>& probabilities)
      : probabilities_(probabilities), parts_(0, probabilities.topics()), sums_(2, probabilities.topics()) {}

  // The weight in each topic of a text that is not empty. Valid until the next call.
  Span<float> mix(Bag text, int rounds);

  // Adds to `tally` how the latest `mix` split each term.
  void add_to(TopicCounts& tally) const;

 private:
  const TopicTable<float>& probabilities_;
  Vec<Term> text_;  // padded with weightless terms
  TopicTable<float> parts_;
  TopicTable<float> sums_;  // of this round and of the one before
};

}  // namespace influence
