#include "core/choose/seeds/marginals.h"

#include <cmath>

namespace influence {
namespace {

constexpr size_t kNodesPerTask = size_t{1} << 16;

constexpr double kHugeSet = 512;

// For each node, the sum of the weights of its out-edges.
struct OutWeights : Vec<float> {
  explicit OutWeights(const WeightedGraph& weighted) : Vec<float>(weighted.node_count()) {
    weighted.for_each_edge(
        [&](NodeId source, NodeId /*target*/, double weight) { (*this)[source] += static_cast<float>(weight); });
  }
};

struct Listing {
  uint32_t slot, set;
};

// Keeps the `count` best offers.
void keep_best(Vec<Offer>& offers, size_t count) {
  if (offers.size() < count) return;
  std::nth_element(offers.begin(), offers.begin() + count - 1, offers.end(), [](const Offer& left, const Offer& right) {
    checkpoint();
    return right < left;
  });
  offers.resize(count);
}

}  // namespace

Marginals::Marginals(const SetSample& sample, Span<NodeId> candidates, Span<double> prices, size_t picks,
                     MemberCounts& counts)
    : sample_(sample),
      candidates_(candidates),
      prices_(prices),
      counts_(counts),
      unit_(sample.unit()),
      shortlist_size_(8 * picks + 64),
      is_gone_(sample.sampler().live().nodes.size()),
      covered_{Vec<uint64_t>(sample.set_numbers() / 64)} {
  for (const NodeId node : sample.settled()) is_gone_[node] = true;
  // A few huge sets cannot tell their common members apart. The strongest is in most other sets too, and found soonest.
  if (sample.members() > kHugeSet * static_cast<double>(sample.size()))
    tie_breakers_ = sample.sampler().weighted().table<OutWeights>();
  draw_up_shortlist();
}

Offer Marginals::offer(NodeId node, uint32_t sets) const {
  const double gain = sample_.unsampled_value(node) + unit_ * sets;
  return {prices_.empty() ? gain : gain / prices_[node],   gain, node,
          tie_breakers_.empty() ? 0 : tie_breakers_[node], 0,    taken_};
}

void Marginals::count_members() {
  // Another thread needs counts of its own, which pays only if there are more members than nodes.
  const bool is_shared = sample_.members() > static_cast<double>(is_gone_.size());
  Vec<uint32_t>& total = counts_.local();
  total.assign(is_gone_.size(), 0);
  const Span<SetSample::Block> blocks = sample_.blocks();
  parallel_ranges(blocks.size(), is_shared ? 1 : blocks.size() + 1, [&](size_t begin, size_t end) {
    Vec<uint32_t>& own = counts_.local();
    own.resize(is_gone_.size());
    uint32_t* counts = own.data();
    for (const SetSample::Block& block : blocks.subspan(begin, end - begin)) {
      checkpoint();
      if (taken_ == 0) {
        for (const NodeId node : block.members) ++counts[node];
        continue;
      }
      for (size_t entry = 0; entry < block.members.size(); ++entry) {
        counts[block.members[entry]] += covered_[block.first_set + block.sets[entry]] ? 0 : 1;
      }
    }
  });
  counts_.for_each([&](Vec<uint32_t>& counts) {
    if (&counts == &total) return;
    std::ranges::transform(counts, total, total.begin(), std::plus());
    counts.clear();
  });
}

void Marginals::draw_up_shortlist() {
  count_members();
  const uint32_t* counts = counts_.local().data();
  const size_t wanted = shortlist_size_ + 1;
  // Without prices or values, a node's count alone nearly always shows that it is below the bar.
  const bool is_plain = prices_.empty() && sample_.sampler().scenario().values.empty() && unit_ > 0;
  struct Finalists {
    Vec<Offer> offers;
    Offer bar;
    uint32_t fewest_sets;
  };
  PerWorker<Finalists> finalists;
  parallel_ranges(candidates_.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    auto& [offers, bar, fewest_sets] = finalists.local(Finalists{{}, {-1, 0, 0}, 0});
    const auto last = candidates_.begin() + end;
    for (auto next = candidates_.begin() + begin;; ++next) {
      next = std::find_if(next, last, [counts, fewest = fewest_sets](NodeId node) { return counts[node] >= fewest; });
      if (next == last) break;
      const NodeId node = *next;
      const Offer candidate = offer(node, counts[node]);
      if (candidate < bar || is_gone_[node] || (is_out_ && is_out_(node))) continue;
      offers.push_back(candidate);
      if (offers.size() < 2 * wanted) continue;
      keep_best(offers, wanted);
      bar = offers.back();
      if (is_plain) fewest_sets = static_cast<uint32_t>(std::ceil(std::max(bar.score * (1 - 1e-9) - 1, 0.0) / unit_));
    }
  });
  heap_.clear();
  finalists.for_each([&](const Finalists& own) { heap_.insert(heap_.end(), own.offers.begin(), own.offers.end()); });
  keep_best(heap_, wanted);
  best_left_out_.reset();
  if (heap_.size() == wanted) {
    best_left_out_ = heap_.back();
    heap_.pop_back();
  }
  sets_of_.clear();
  std::make_heap(heap_.begin(), heap_.end());
}

void Marginals::index_shortlist() {
  // The counts have served, so their array now holds each listed node's slot plus 1.
  Vec<uint32_t>& places = counts_.local();
  std::ranges::fill(places, 0);
  for (uint32_t slot = 0; slot < heap_.size(); ++slot) {
    heap_[slot].slot = slot;
    places[heap_[slot].node] = slot + 1;
  }
  const Span<SetSample::Block> blocks = sample_.blocks();
  sets_of_.assign(std::min<size_t>(host.threads, blocks.size()), {});
  parallel_for(sets_of_.size(), [&](size_t share) {
    Vec<Vec<Listing>> listings;
    Vec<Listing> found;
    for (size_t index = share; index < blocks.size(); index += sets_of_.size()) {
      checkpoint();
      const SetSample::Block& block = blocks[index];
      found.resize(std::max(found.size(), block.members.size()));
      const uint32_t first_set = block.first_set;
      Listing* last = found.data();
      for (size_t entry = 0; entry < block.members.size(); ++entry) {
        const uint32_t place = places[block.members[entry]];
        *last = {place - 1, first_set + block.sets[entry]};
        last += place != 0;
      }
      if (taken_ > 0)
        last = std::remove_if(found.data(), last, [&](const Listing& listing) { return covered_[listing.set]; });
      listings.emplace_back(found.data(), last);
    }
    sets_of_[share] = group_by_key<uint32_t>(static_cast<uint32_t>(heap_.size()), [&](const auto& add) {
      for (const Vec<Listing>& some : listings) {
        for (const auto& [slot, set] : some) add(slot, set);
      }
    });
  });
}

Offer Marginals::pop() {
  std::pop_heap(heap_.begin(), heap_.end());
  const Offer top = heap_.back();
  heap_.pop_back();
  return top;
}

void Marginals::push(const Offer& offer) {
  heap_.push_back(offer);
  std::push_heap(heap_.begin(), heap_.end());
}

// False if the shortlist ran out first.
bool Marginals::collect(double capacity) {
  best_.clear();
  while (capacity > 0) {
    checkpoint();
    if (heap_.empty() || (best_left_out_ && heap_.front() < *best_left_out_)) return !best_left_out_;
    const Offer top = pop();
    if (top.as_of == taken_) {
      best_.push_back(top);
      capacity -= prices_.empty() ? 1 : prices_[top.node];
      continue;
    }
    uint32_t sets = 0;
    for (const Lists<uint32_t>& share : sets_of_) {
      for (const uint32_t set : share[top.slot]) sets += covered_[set] ? 0 : 1;
    }
    Offer fresh = offer(top.node, sets);
    fresh.slot = top.slot;
    push(fresh);
  }
  return true;
}

Span<Offer> Marginals::best(double capacity) {
  while (!collect(capacity)) {
    shortlist_size_ *= 2;
    draw_up_shortlist();
  }
  for (const Offer& offer : best_) push(offer);
  return best_;
}

void Marginals::skip_best() { is_gone_[pop().node] = true; }

void Marginals::take_best() {
  if (sets_of_.empty()) index_shortlist();
  for (const Lists<uint32_t>& share : sets_of_) {
    for (const uint32_t set : share[heap_.front().slot]) covered_.raise(set);
  }
  ++taken_;
  skip_best();
}

}  // namespace influence
