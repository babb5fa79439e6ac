#include "core/seeding/marginals.h"

namespace influence {
namespace {

constexpr size_t kNodesPerTask = size_t{1} << 16;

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

Marginals::Marginals(const Sample& sample, Span<NodeId> candidates, Span<double> prices, size_t picks,
                     MemberCounts& counts)
    : sample_(sample),
      candidates_(candidates),
      prices_(prices),
      counts_(counts),
      unit_(sample.unit()),
      shortlist_size_(8 * picks + 64),
      is_gone_(sample.sampler().live().nodes.size()),
      covered_{Vec<uint64_t>(sample.set_numbers() / 64)} {
  draw_up_shortlist();
}

Offer Marginals::offer(NodeId node, uint32_t sets) const {
  const double gain = unsampled_value(sample_.sampler().live(), sample_.sampler().values(), node) + unit_ * sets;
  return {prices_.empty() ? gain : gain / prices_[node], gain, node, 0, taken_};
}

void Marginals::count_members() {
  counts_.for_each([](Vec<uint32_t>& counts) { std::ranges::fill(counts, 0); });
  parallel_for(sample_.blocks().size(), [&](size_t index) {
    const Sample::Block& block = sample_.blocks()[index];
    uint32_t* counts = counts_.local(is_gone_.size()).data();
    if (taken_ == 0) {
      for (const NodeId node : block.members) ++counts[node];
      return;
    }
    for (size_t entry = 0; entry < block.members.size(); ++entry) {
      if (!covered_[block.first_set + block.sets[entry]]) ++counts[block.members[entry]];
    }
  });
}

void Marginals::draw_up_shortlist() {
  count_members();
  std::vector<const uint32_t*> counts;
  counts_.for_each([&](const Vec<uint32_t>& own) { counts.push_back(own.data()); });
  const size_t wanted = shortlist_size_ + 1;
  struct Finalists {
    Vec<Offer> offers;
    Offer bar;
  };
  PerWorker<Finalists> finalists;
  parallel_ranges(candidates_.size(), kNodesPerTask, [&](size_t begin, size_t end) {
    auto& [offers, bar] = finalists.local(Finalists{{}, {-1, 0, 0}});
    for (const NodeId node : candidates_.subspan(begin, end - begin)) {
      uint32_t sets = 0;
      for (const uint32_t* own : counts) sets += own[node];
      const Offer candidate = offer(node, sets);
      if (candidate < bar || is_gone_[node] || (is_out_ && is_out_(node))) continue;
      offers.push_back(candidate);
      if (offers.size() < 2 * wanted) continue;
      keep_best(offers, wanted);
      bar = offers.back();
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
  index_shortlist();
  std::make_heap(heap_.begin(), heap_.end());
}

void Marginals::index_shortlist() {
  // A bit for each node, and the number of bits before each word, give a node's slot without leaving the cache.
  SetFlags is_listed{Vec<uint64_t>(is_gone_.size() / 64 + 1)};
  for (const Offer& listed : heap_) is_listed.raise(listed.node);
  Vec<uint32_t> before(is_listed.words.size());
  std::transform_exclusive_scan(is_listed.words.begin(), is_listed.words.end(), before.begin(), 0U, std::plus(),
                                std::popcount<uint64_t>);
  const auto slot_of = [&](NodeId node) {
    return before[node / 64] + std::popcount(is_listed.words[node / 64] & ((uint64_t{1} << (node % 64)) - 1));
  };
  for (Offer& listed : heap_) listed.slot = slot_of(listed.node);

  const Span<Sample::Block> blocks = sample_.blocks();
  sets_of_.assign(std::min<size_t>(host.threads, blocks.size()), {});
  parallel_for(sets_of_.size(), [&](size_t share) {
    Vec<std::pair<uint32_t, uint32_t>> pairs;
    Vec<uint32_t> entries;
    for (size_t index = share; index < blocks.size(); index += sets_of_.size()) {
      checkpoint();
      const Sample::Block& block = blocks[index];
      entries.resize(std::max(entries.size(), block.members.size()));
      size_t count = 0;
      for (uint32_t entry = 0; entry < block.members.size(); ++entry) {
        entries[count] = entry;
        count += is_listed[block.members[entry]] ? 1 : 0;
      }
      for (const uint32_t entry : Span<uint32_t>(entries.data(), count)) {
        const uint32_t set = block.first_set + block.sets[entry];
        if (!covered_[set]) pairs.emplace_back(slot_of(block.members[entry]), set);
      }
    }
    sets_of_[share] = group_by_key<uint32_t>(static_cast<uint32_t>(heap_.size()), [&](const auto& add) {
      for (const auto& [slot, set] : pairs) add(slot, set);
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
  for (const Lists<uint32_t>& share : sets_of_) {
    for (const uint32_t set : share[heap_.front().slot]) covered_.raise(set);
  }
  ++taken_;
  skip_best();
}

}  // namespace influence
