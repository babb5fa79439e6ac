#include "core/spread/sampler.h"

#include "core/base/simd.h"
#include "core/spread/path_sampler.h"
#include "core/spread/world_sampler.h"

namespace influence {

class Sampler::Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void adapt_to(const Proposals& proposals, const Terrain& terrain, uint64_t random_seed) = 0;
  // One draw for each random seed, at most kMostInterleaved.
  virtual void draw(const Proposals& proposals, double effort, Span<uint64_t> random_seeds,
                    Draw<kMostLanes>* draws) = 0;

  Strata strata;
};

namespace {

template <size_t Lanes>
class LaneKernel final : public Sampler::Kernel {
 public:
  LaneKernel(const Terrain& terrain, const FeatureLanes& features)
      : campaign_(terrain.campaign()), mean_value_(terrain.mean_value()), weights_(campaign_, features) {}

  void adapt_to(const Proposals& proposals, const Terrain& terrain, uint64_t random_seed) override {
    if (!is_threshold())
      strata = worlds().choose_strata(proposals, terrain.negligible(), terrain.work_cap(), random_seed);
  }

  void draw(const Proposals& proposals, double effort, Span<uint64_t> random_seeds, Draw<kMostLanes>* draws) override {
    constexpr double kPathsPerEffort = 8;
    std::array<Draw<Lanes>, kMostInterleaved> drawn;
    const size_t count = random_seeds.size();
    if (is_threshold()) {
      PathSampler<Lanes>& paths = paths_.local(campaign_, weights_);
      vectorised([&] { paths.draw(proposals, kPathsPerEffort * effort, random_seeds, std::span(drawn).first(count)); });
    } else {
      for (size_t index = 0; index < count; ++index)
        drawn[index] = worlds().draw(proposals, strata, effort, random_seeds[index]);
    }
    for (size_t index = 0; index < count; ++index) {
      draws[index] = {{}, drawn[index].luck, drawn[index].work + 1, drawn[index].is_exact};
      std::ranges::copy(drawn[index].beyond_seeds, draws[index].beyond_seeds.begin());
    }
  }

 private:
  bool is_threshold() const { return campaign_.model.diffusion == Diffusion::kLinearThreshold; }
  WorldSampler<Lanes>& worlds() { return worlds_.local(campaign_, weights_, mean_value_); }

  const Campaign& campaign_;
  double mean_value_;
  LaneWeights<Lanes> weights_;
  PerWorker<PathSampler<Lanes>> paths_;
  PerWorker<WorldSampler<Lanes>> worlds_;
};

}  // namespace

Terrain::Terrain(const Campaign& campaign, double negligible, double work_cap)
    : campaign_(campaign), negligible_(negligible), work_cap_(work_cap) {
  const Span<double> values = campaign.values;
  const double total = std::accumulate(values.begin(), values.end(), 0.0);
  if (total > 0) mean_value_ = total / static_cast<double>(values.size());
}

const Proposals& Terrain::general_proposals() {
  if (campaign_.values.empty()) return campaign_.model.derived<Proposals>();
  if (!valued_proposals_) valued_proposals_.emplace(campaign_.model, campaign_.values);
  return *valued_proposals_;
}

Sampler::Sampler(Terrain& terrain, Span<Message> messages, uint64_t random_seed)
    : terrain_(terrain),
      features_(terrain.campaign().model, messages),
      message_count_(messages.size()),
      random_seed_(random_seed) {
  if (messages.size() == 1) {
    kernel_ = std::make_unique<LaneKernel<1>>(terrain, features_);
  } else {
    kernel_ = std::make_unique<LaneKernel<kMostLanes>>(terrain, features_);
  }
}

Sampler::~Sampler() = default;

bool Sampler::prepare_for(double work) {
  const Model& model = terrain_.campaign().model;
  const auto& weights = model.derived<Weights>();
  // A table costs about as much as this much sampling.
  const double price = model.graph.edge_count() / 6.0 + 2.0 * model.graph.node_count();
  if (!own_proposals_ && weights.responds_anywhere() && std::min(work, terrain_.work_cap()) > price) {
    Vec<double> low(model.graph.node_count());
    Vec<double> high(low.size());
    parallel_ranges(low.size(), 1024, [&](size_t begin, size_t end) {
      for (auto node = static_cast<NodeId>(begin); node < end; ++node) {
        if (!weights.responds(node)) continue;
        const auto range = std::ranges::minmax(features_.matches<kMostLanes>(node));
        low[node] = range.min;
        high[node] = range.max;
      }
    });
    proposals_ = &own_proposals_.emplace(model, terrain_.campaign().values, low, high);
  } else if (proposals_ == nullptr) {
    proposals_ = &terrain_.general_proposals();
  } else {
    return false;
  }
  luck_slopes_ = {};
  kernel_->adapt_to(*proposals_, terrain_, substream(random_seed_, draws_++));
  return true;
}

void Sampler::extend(Samples& samples, size_t count) {
  // Draws side by side each hold a path, which a chain makes as long as the work.
  constexpr double kInterleavedWork = 1e6;
  if (samples.is_exact) return;
  Vec<uint64_t> random_seeds(count);
  for (uint64_t& random_seed : random_seeds) random_seed = substream(random_seed_, draws_++);
  const double share = std::ceil(static_cast<double>(count) / host.threads);
  const double together = std::clamp<double>(std::min(share, kInterleavedWork / work_per_draw_), 1, kMostInterleaved);
  Vec<Draw<kMostLanes>> draws(count);
  parallel_ranges(count, static_cast<size_t>(together), [&](size_t begin, size_t end) {
    kernel_->draw(*proposals_, samples.effort, Span<uint64_t>(random_seeds).subspan(begin, end - begin), &draws[begin]);
  });
  work_per_draw_ = static_cast<double>(draws.back().work);
  samples.unseen = kernel_->strata.unseen / kernel_->strata.batch * terrain_.mean_value();
  for (const Draw<kMostLanes>& draw : draws) {
    auto& row = samples.rows.emplace_back();
    for (size_t lane = 0; lane < kMostLanes; ++lane)
      row[lane] = draw.beyond_seeds[lane] - luck_slopes_[lane] * draw.luck;
    row[Samples::kLuck] = draw.luck;
    samples.work += static_cast<double>(draw.work);
  }
  if (const auto exact = std::ranges::find(draws, true, &Draw<kMostLanes>::is_exact); exact != draws.end()) {
    samples.rows = {samples.rows[samples.rows.size() - (draws.end() - exact)]};
    samples.is_exact = true;
  }
}

void Sampler::discount_luck(Samples& pilot) {
  if (pilot.is_exact) return;
  // Slopes from a few samples add noise of their own, which only a close fit makes up for.
  constexpr double kWorthwhile = 0.7;
  Samples discounted = pilot;
  LaneValues<kMostLanes> slopes = luck_slopes_;
  for (size_t lane = 0; lane < kMostLanes; ++lane) {
    const double slope = pilot.slope(lane);
    slopes[lane] += slope;
    for (auto& row : discounted.rows) row[lane] -= slope * (row[Samples::kLuck] - pilot.mean(Samples::kLuck));
    if (discounted.scatter(lane) > kWorthwhile * pilot.scatter(lane) && lane + 1 == message_count_) return;
  }
  luck_slopes_ = slopes;
  pilot = std::move(discounted);
}

Samples Sampler::sample_within(double work) {
  constexpr size_t kSamples = 16;
  constexpr size_t kFewSamples = 8;
  constexpr double kLargestGrowth = 16;
  constexpr double kLargestEffort = 1e15;
  prepare_for(work);
  // Work is not linear in effort, since the exact part of a draw stops growing. So feel the way with single draws.
  double effort = 1;
  double spent = 0;
  while (true) {
    Samples probe{.rows = {}, .effort = effort};
    extend(probe, 1);
    spent += probe.work;
    const double growth = work / kSamples / probe.work;
    if (probe.is_exact) return probe.work = spent, probe;
    if (prepare_for(kFewSamples * probe.work)) continue;
    effort = std::ceil(effort * std::clamp(growth, 1.0, kLargestGrowth));
    if (growth > kLargestGrowth / 2 && effort < kLargestEffort) continue;
    Samples samples{.rows = {}, .effort = effort};
    const bool is_dear = growth < 0.01 || kSamples * probe.work > terrain_.work_cap();
    extend(samples, is_dear ? kFewSamples : kSamples);
    return samples;
  }
}

}  // namespace influence
