#include "core/diffusion/cascade.h"

#include <utility>

namespace influence {
namespace {

constexpr size_t kSourcesAtOnce = 512;

// No branch depends on chance: every target is written, and the end moves on only for those that are live.
template <bool kShareDraws>
Cascade::Activation* write_live(const Arcs& arcs, uint64_t world, Span<Cascade::Activation> sources,
                                Cascade::Activation* end) {
  const uint32_t* offsets = arcs.offsets.data();
  const Arc* values = arcs.values.data();
  // A few lines of a row are fetched some rows ahead. The processor follows a longer row by itself.
  constexpr size_t kRowsAhead = 12;
  constexpr uint32_t kArcsPerLine = 5;
  for (size_t row = 0; row < sources.size() + kRowsAhead; ++row) {
    if (row < sources.size()) {
      const uint32_t begin = offsets[sources[row].node];
      const uint32_t last = std::max(offsets[sources[row].node + 1], begin + 1) - 1;
      for (uint32_t line = 0; line < 4; ++line)
        __builtin_prefetch(values + std::min(begin + line * kArcsPerLine, last));
    }
    if (row < kRowsAhead) continue;
    const NodeId source = sources[row - kRowsAhead].node;
    for (size_t position = offsets[source], stop = offsets[source + 1]; position < stop; ++position) {
      const Arc arc = values[position];
      *end = {arc.target, source};
      end += Arcs::is_live<kShareDraws>(world, position, arc);
    }
  }
  return end;
}

}  // namespace

Arcs::Arcs(const WeightedGraph& weighted) {
  const auto to_draw = [](double share) { return static_cast<uint32_t>(std::min(share, 1.0) * (1U << kDrawBits)); };
  const bool share_draws = weighted.scenario().is_threshold();
  const auto build = [&] {
    static_cast<FrozenLists<Arc>&>(*this) = group_by_key<Arc>(weighted.node_count(), [&](const auto& add) {
      NodeId last_target = 0;
      double before = 0;
      weighted.for_each_edge([&](NodeId source, NodeId target, double weight) {
        if (std::exchange(last_target, target) != target) before = 0;
        add(source, Arc{target, to_draw(before), to_draw(before + weight) - to_draw(before)});
        if (share_draws) before += weight;
      });
    });
  };
  weighted.share("arcs", build, offsets, values);
}

Cascade::Cascade(const WeightedGraph& weighted, bool needs_times)
    : arcs_(weighted.table<Arcs>()),
      share_draws_(weighted.scenario().is_threshold()),
      needs_times_(needs_times && weighted.scenario().model.delays.are_known()),
      is_active_(arcs_.count()),
      deadline_(static_cast<float>(weighted.scenario().deadline)) {
  if (!needs_times_ && !weighted.scenario().has_deadline()) return;
  delays_.emplace(weighted.scenario().model.delays, kNever, 1);
  arrivals_.resize(arcs_.count());
}

void Cascade::enter(uint64_t world) {
  checkpoint();
  for (const Activation& activation : active()) is_active_[activation.node] = 0;
  size_ = spent_ = edges_tried_ = 0;
  world_ = world;
  delay_seed_ = scramble(world);
}

void Cascade::seed(Span<NodeId> nodes) {
  if (size_ + nodes.size() > order_.size()) order_.resize(size_ + nodes.size());
  for (const NodeId node : nodes) {
    if (std::exchange(is_active_[node], 1) == 0) order_[size_++] = {node, node};
  }
  if (!delays_) return;
  for (const auto& [node, parent] : active()) arrivals_[node] = {0, parent};
  sooner_.clear();
  was_late_ = false;
}

// The live edges out of these nodes, valid until the next call. Makes room to activate all their targets.
Span<Cascade::Activation> Cascade::try_edges(Span<Activation> sources) {
  checkpoint();
  size_t edges = 0;
  for (const Activation& source : sources) edges += arcs_.length(source.node);
  edges_tried_ += edges;
  if (edges >= live_.size()) live_.resize(2 * edges + 1);
  const Span<Activation> live(live_.data(), share_draws_ ? write_live<true>(arcs_, world_, sources, live_.data())
                                                         : write_live<false>(arcs_, world_, sources, live_.data()));
  if (size_ + live.size() > order_.size()) order_.resize(2 * (size_ + live.size()));
  return live;
}

void Cascade::arrive(Span<Activation> reached) {
  uint8_t* is_active = is_active_.data();
  Activation* kept = order_.data() + size_;
  for (const Activation activation : reached) {
    *kept = activation;
    kept += is_active[activation.node] == 0;
    is_active[activation.node] = 1;
  }
  size_ = kept - order_.data();
}

void Cascade::arrive_in_time(Span<Activation> reached) {
  for (const auto [node, parent] : reached) {
    const float time = time_along(parent, node);
    const bool is_timely = time <= deadline_;
    if (is_active_[node] == 0) {
      arrivals_[node] = {time, parent};
      order_[size_] = {node, parent};
      size_ += is_active_[node] = is_timely;
      was_late_ |= !is_timely;
    } else if (time < arrivals_[node].time) {
      arrivals_[node] = {time, parent};
      sooner_.push_back({node, parent});
    }
  }
}

bool Cascade::step() {
  const size_t end = size_;
  if (spent_ == end) return false;
  for (size_t count = 0; spent_ < end; spent_ += count) {
    count = std::min(kSourcesAtOnce, end - spent_);
    const Span<Activation> reached = try_edges(active().subspan(spent_, count));
    delays_ ? arrive_in_time(reached) : arrive(reached);
  }
  return true;
}

void Cascade::finish() {
  Vec<Activation> sources;
  do {
    // A node that improved twice tries its edges again once.
    sources.clear();
    std::swap(sources, sooner_);
    std::erase_if(sources, [&](const Activation& source) { return arrivals_[source.node].parent != source.parent; });
    for (size_t first = 0; first < sources.size(); first += kSourcesAtOnce) {
      arrive_in_time(
          try_edges(Span<Activation>(sources).subspan(first, std::min(kSourcesAtOnce, sources.size() - first))));
    }
    while (step()) {
    }
  } while (!sooner_.empty() && (was_late_ || needs_times_));
  if (!needs_times_) return;
  const std::span reached(order_.data(), size_);
  for (auto& [node, parent] : reached) parent = arrivals_[node].parent;
  std::ranges::stable_sort(reached, {}, [&](const Activation& activation) {
    checkpoint();
    return arrivals_[activation.node].time;
  });
}

bool Cascade::succeeds(NodeId source, uint32_t position) const {
  const Arc& arc = arcs_.values[position];
  const bool is_live =
      share_draws_ ? Arcs::is_live<true>(world_, position, arc) : Arcs::is_live<false>(world_, position, arc);
  return is_live && (!delays_ || time_along(source, arc.target) <= deadline_);
}

void Cascade::run(uint64_t world, Span<NodeId> seeds) {
  enter(world);
  seed(seeds);
  finish();
}

}  // namespace influence
