#include "core/topics/lda.h"

#include <cmath>

#include "core/topics/anchors.h"
#include "core/topics/weighting.h"

namespace influence {
namespace {

constexpr uint32_t kPasses = 5;
constexpr uint32_t kFewestSteps = 50;
constexpr uint32_t kStepsPerPass = kFewestSteps / kPasses;
constexpr int kRounds = 4;
constexpr uint32_t kSmallestBatch = 256;
constexpr uint32_t kLargestBatch = 2048;
constexpr float kFirstStep = 0.7F;
static_assert(kLargestBatch * (kLongestText * double{kTallyUnit} + 1) < INT32_MAX, "a batch must fit a tally");

// Each topic starts as the texts that hold its anchor, and all topics with the same weight.
TopicTable<float> start_from_anchors(const Bags& texts, uint32_t terms, Span<uint32_t> anchors) {
  constexpr uint32_t kNone = UINT32_MAX;
  Vec<uint32_t> topic_of(terms, kNone);
  for (uint32_t topic = 0; topic < anchors.size(); ++topic) topic_of[anchors[topic]] = topic;
  Vec<double> anchor_weights(anchors.size());
  double total = 0;
  for (const auto& [id, weight] : texts.values) {
    checkpoint();
    total += weight;
    if (topic_of[id] != kNone) anchor_weights[topic_of[id]] += weight;
  }
  TopicTable<float> weights(terms, anchors.size());
  for (uint32_t text = 0; text < texts.count(); ++text) {
    checkpoint();
    const double scale = total / static_cast<double>(anchors.size()) / total_weight(texts[text]);
    for (const Term& anchor : texts[text]) {
      const uint32_t topic = topic_of[anchor.id];
      if (topic == kNone) continue;
      const auto share = static_cast<float>(scale * anchor.weight / anchor_weights[topic]);
      for (const Term& term : texts[text]) weights[term.id][topic] += share * term.weight;
    }
  }
  return weights;
}

class Fit {
 public:
  Fit(const Bags& texts, TopicTable<float> start)
      : texts_(texts),
        batches_(std::max(std::clamp(texts.count() / kSmallestBatch, 1U, kStepsPerPass),
                          (texts.count() + kLargestBatch - 1) / kLargestBatch)),
        weights_(std::move(start)),
        probabilities_(weights_.rows(), weights_.topics()) {}

  TopicTable<float> run() && {
    const uint32_t steps = std::max(kFewestSteps, kPasses * batches_) - batches_;
    const auto batches = static_cast<float>(batches_);
    // Steps shrink until the topics remember about half a pass.
    const float last_step = std::min(1.0F, 2 / batches);
    estimate_probabilities(weights_, probabilities_);
    for (uint32_t step = 0; step < steps; ++step) {
      report_progress("fitting topics", step, steps + batches_);
      tally_batch(step % batches_);
      const float step_size = std::lerp(kFirstStep, last_step, std::sqrt(static_cast<float>(step) / steps));
      absorb_tallies(1 - step_size, step_size * batches);
      estimate_probabilities(weights_, probabilities_);
    }
    // The last pass counts each text exactly once, which removes the noise of the batches.
    for (uint32_t batch = 0; batch < batches_; ++batch) {
      report_progress("fitting topics", steps + batch, steps + batches_);
      tally_batch(batch);
      absorb_tallies(batch == 0 ? 0 : 1, 1);
    }
    return std::move(weights_);
  }

 private:
  struct Worker {
    explicit Worker(const TopicTable<float>& probabilities)
        : mixer(probabilities), tally(probabilities.rows(), probabilities.topics()) {}
    Mixer mixer;
    TopicCounts tally;
  };

  void tally_batch(uint32_t batch) {
    const size_t first = size_t{texts_.count()} * batch / batches_;
    const size_t last = size_t{texts_.count()} * (batch + 1) / batches_;
    parallel_ranges(last - first, 64, [&](size_t begin, size_t end) {
      Worker& worker = workers_.local(probabilities_);
      for (size_t text = first + begin; text < first + end; ++text) {
        worker.mixer.mix(texts_[text], kRounds);
        worker.mixer.add_to(worker.tally);
      }
    });
  }

  // weights = keep * weights + gain * the sum of the workers' tallies, which start again from zero.
  void absorb_tallies(float keep, float gain) {
    // Weights that nothing renews would shrink into denormal numbers, which are slow.
    constexpr float kFloor = 1e-12F;
    std::vector<TopicCounts*> tallies;
    workers_.for_each([&](Worker& worker) { tallies.push_back(&worker.tally); });
    parallel_ranges(weights_.rows(), 4096, [&, keep, unit = gain / kTallyUnit](size_t begin, size_t end) {
      for (size_t term = begin; term < end; ++term) {
        const std::span<int32_t> sum = (*tallies[0])[term];
        for (size_t other = 1; other < tallies.size(); ++other) {
          const std::span<int32_t> more = (*tallies[other])[term];
          for (size_t topic = 0; topic < sum.size(); ++topic) sum[topic] += std::exchange(more[topic], 0);
        }
        const std::span<float> row = weights_[term];
        for (size_t topic = 0; topic < sum.size(); ++topic) {
          row[topic] = keep * row[topic] + unit * static_cast<float>(std::exchange(sum[topic], 0)) + kFloor;
        }
      }
    });
  }

  const Bags& texts_;
  uint32_t batches_;
  TopicTable<float> weights_;
  TopicTable<float> probabilities_;
  PerWorker<Worker> workers_;
};

}  // namespace

TopicTable<float> fit_lda(const Bags& texts, uint32_t terms, uint32_t topics, uint64_t seed) {
  report_progress("fitting topics");
  return Fit(texts, start_from_anchors(texts, terms, find_anchors(texts, terms, topics, seed))).run();
}

}  // namespace influence
