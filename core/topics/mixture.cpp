#include "core/topics/mixture.h"

#include "core/base/simd.h"

namespace influence {
namespace {

using Floats = float __attribute__((vector_size(32), may_alias));
using Integers = int32_t __attribute__((vector_size(32), may_alias));

const Floats* blocks_of(Span<float> row) { return reinterpret_cast<const Floats*>(row.data()); }
Floats* blocks_of(std::span<float> row) { return reinterpret_cast<Floats*>(row.data()); }

// In a fixed order, so that every instruction set gives the same bits.
[[gnu::always_inline]] inline float sum_lanes(const Floats& lanes) {
  using Half = float __attribute__((vector_size(16)));
  const Half half = Half{lanes[0], lanes[1], lanes[2], lanes[3]} + Half{lanes[4], lanes[5], lanes[6], lanes[7]};
  return (half[0] + half[2]) + (half[1] + half[3]);
}

// One round, which reads the sums `before` and adds to `after`. Terms go in small groups, so that the processor works
// on the next term while it divides for this one.
INFLUENCE_CLONES void split_terms(Bag text, const Floats* probabilities, size_t blocks, Floats* __restrict parts,
                                  const Floats* __restrict before, Floats* __restrict after) {
  constexpr size_t kGroup = 8;
  for (size_t first = 0; first < text.size(); first += kGroup, parts += kGroup * blocks) {
    const size_t terms = std::min(kGroup, text.size() - first);
    std::array<float, kGroup> scales{};
    for (size_t term = 0; term < terms; ++term) {
      const Floats* probability = probabilities + text[first + term].id * blocks;
      Floats* part = parts + term * blocks;
      Floats total{};
      for (size_t block = 0; block < blocks; ++block) {
        part[block] = probability[block] * (before[block] - part[block] + kTopicPrior);
        total += part[block];
      }
      scales[term] = text[first + term].weight / sum_lanes(total);
    }
    for (size_t block = 0; block < blocks; ++block) {
      Floats sum = after[block];
      for (size_t term = 0; term < terms; ++term) sum += parts[term * blocks + block] *= scales[term];
      after[block] = sum;
    }
  }
}

INFLUENCE_CLONES void tally_terms(Bag text, const Floats* parts, size_t blocks, Integers* __restrict tally) {
  for (const Term& term : text) {
    Integers* row = tally + term.id * blocks;
    for (size_t block = 0; block < blocks; ++block) {
      row[block] += __builtin_convertvector(*parts++ * kTallyUnit + 0.5F, Integers);
    }
  }
}

}  // namespace

void estimate_probabilities(const TopicTable<float>& weights, TopicTable<float>& probabilities) {
  const size_t terms = weights.rows();
  const uint32_t topics = weights.topics();
  Vec<double> totals(topics, kTermPrior * static_cast<double>(terms));
  for (size_t term = 0; term < terms; ++term) {
    checkpoint();
    const Span<float> row = weights[term];
    for (uint32_t topic = 0; topic < topics; ++topic) totals[topic] += row[topic];
  }
  Vec<float> scales(topics);
  std::ranges::transform(totals, scales.begin(), [](double total) { return static_cast<float>(1 / total); });
  parallel_ranges(terms, 4096, [&](size_t begin, size_t end) {
    for (size_t term = begin; term < end; ++term) {
      const Span<float> from = weights[term];
      const std::span<float> to = probabilities[term];
      for (uint32_t topic = 0; topic < topics; ++topic) to[topic] = (from[topic] + kTermPrior) * scales[topic];
    }
  });
}

Span<float> Mixer::mix(Bag text, int rounds) {
  parts_.resize(0);
  parts_.resize(text.size() + 1);
  std::span<float> before = sums_[0];
  std::span<float> after = sums_[1];
  std::ranges::fill(before, 0);
  for (int round = 0; round < rounds; ++round) {
    checkpoint();
    std::ranges::fill(after, 0);
    split_terms(text, blocks_of(probabilities_[0]), parts_.blocks(), blocks_of(parts_[0]), blocks_of(before),
                blocks_of(after));
    std::swap(before, after);
  }
  return before;
}

void Mixer::add_to(Tally& tally, Bag text) const {
  tally_terms(text, blocks_of(parts_[0]), parts_.blocks(), reinterpret_cast<Integers*>(tally[0].data()));
}

}  // namespace influence
