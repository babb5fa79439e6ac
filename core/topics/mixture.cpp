#include "core/topics/mixture.h"

#include "core/base/simd.h"

namespace influence {
namespace {

using Floats = float __attribute__((vector_size(32), may_alias));
using Integers = int32_t __attribute__((vector_size(32), may_alias));

const Floats* blocks_of(Span<float> row) { return reinterpret_cast<const Floats*>(row.data()); }
Floats* blocks_of(std::span<float> row) { return reinterpret_cast<Floats*>(row.data()); }

using Quad = float __attribute__((vector_size(16)));
constexpr size_t kGroup = 4;

// The sum of each register's lanes, in a fixed order, so that every instruction set gives the same bits.
[[gnu::always_inline]] inline Quad sum_lanes(const Floats (&totals)[kGroup]) {
  Quad halves[kGroup];
  for (size_t term = 0; term < kGroup; ++term) {
    const Floats& lanes = totals[term];
    halves[term] = Quad{lanes[0], lanes[1], lanes[2], lanes[3]} + Quad{lanes[4], lanes[5], lanes[6], lanes[7]};
  }
  const auto add_pairs = [](Quad left, Quad right) {
    return Quad{left[0], left[2], right[0], right[2]} + Quad{left[1], left[3], right[1], right[3]};
  };
  return add_pairs(add_pairs(halves[0], halves[1]), add_pairs(halves[2], halves[3]));
}

// One round, which reads the sums `before` and adds to `after`. Terms go in whole groups, whose parts are interleaved.
void split_terms(Bag text, const Floats* probabilities, size_t blocks, Floats* __restrict parts,
                 const Floats* __restrict before, Floats* __restrict after) {
  for (const Term* group = text.data(); group < text.data() + text.size(); group += kGroup, parts += kGroup * blocks) {
    Floats totals[kGroup]{};
    for (size_t block = 0; block < blocks; ++block) {
      const Floats with_prior = before[block] + kTopicPrior;
      for (size_t term = 0; term < kGroup; ++term) {
        Floats& part = parts[block * kGroup + term];
        totals[term] += part = probabilities[group[term].id * blocks + block] * (with_prior - part);
      }
    }
    const Quad scales = Quad{group[0].weight, group[1].weight, group[2].weight, group[3].weight} / sum_lanes(totals);
    for (size_t block = 0; block < blocks; ++block) {
      Floats* part = parts + block * kGroup;
      for (size_t term = 0; term < kGroup; ++term) part[term] *= scales[term];
      after[block] += (part[0] + part[1]) + (part[2] + part[3]);
    }
  }
}

void tally_terms(Bag text, const Floats* parts, size_t blocks, Integers* __restrict tally) {
  for (const Term* group = text.data(); group < text.data() + text.size(); group += kGroup) {
    for (size_t block = 0; block < blocks; ++block) {
      for (size_t term = 0; term < kGroup; ++term) {
        tally[group[term].id * blocks + block] += __builtin_convertvector(*parts++ * kTallyUnit + 0.5F, Integers);
      }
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
  text_.assign(text.begin(), text.end());
  text_.resize((text.size() + kGroup - 1) / kGroup * kGroup, {text.back().id, 0});
  parts_.resize(0);
  parts_.resize(text_.size());
  std::span<float> before = sums_[0];
  std::span<float> after = sums_[1];
  std::ranges::fill(before, 0);
  for (int round = 0; round < rounds; ++round) {
    checkpoint();
    std::ranges::fill(after, 0);
    vectorised([&] {
      split_terms(text_, blocks_of(probabilities_[0]), parts_.blocks(), blocks_of(parts_[0]), blocks_of(before),
                  blocks_of(after));
    });
    std::swap(before, after);
  }
  return before;
}

void Mixer::add_to(TopicCounts& tally) const {
  vectorised(
      [&] { tally_terms(text_, blocks_of(parts_[0]), parts_.blocks(), reinterpret_cast<Integers*>(tally[0].data())); });
}

}  // namespace influence
