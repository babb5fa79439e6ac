// Contract: see the header. Method: a kernel is constant on each bin, so what many marks have set off by some time is a
// sum over the bins, from prefix sums of their times.
#include "core/check/marks.h"

namespace influence {

// The last bin also holds all longer lags, so it counts in full.
Ramp::Ramp(const LagBins& bins, const Kernel& kernel) : bins_(bins) {
  for (uint8_t bin = 0; bin < kLagBins; ++bin) {
    const double top = kernel.mass({bin, 1});
    const double slope = bin + 1 == kLagBins ? 0 : kernel.density(bin);
    lines_[bin] = {top - slope * (bins.end(bin) - bins.tick), slope, top};
  }
}

double Ramp::set_off_by_bin(Span<Mark> marks, double time) const {
  const double age = time - marks[0].time;
  double total = 0;
  for_each_bin(bins_, marks, time, [&](uint8_t bin, Span<Mark> within) {
    const auto count = static_cast<double>(within.size());
    const double ages = within.back().ages - within[0].ages + (within[0].time - marks[0].time);
    total += count * lines_[bin].at(age - ages / count);
  });
  return total;
}

Marks::Marks(const Lists<Event>& events, Span<uint32_t> groups, size_t group_count, const LagBins& bins,
             const Kernel& kernel, double end)
    : directories_(group_count) {
  constexpr uint64_t kBucketsPerMark = 2;
  constexpr uint32_t kNoGroup = UINT32_MAX;
  Vec<uint32_t> group_of(events.values.size());
  Vec<uint32_t> sizes(group_count);
  for (size_t place = 0; place < group_of.size(); ++place) {
    checkpoint();
    const NodeId node = events.values[place].node;
    if (!groups.empty()) group_of[place] = node < groups.size() ? groups[node] : kNoGroup;
    if (group_of[place] != kNoGroup) ++sizes[group_of[place]];
  }
  uint32_t buckets = 0;
  for (size_t group = 0; group < group_count; ++group) {
    checkpoint();
    const auto shift = static_cast<uint32_t>(std::bit_width(events.count() / (kBucketsPerMark * sizes[group] + 1)));
    directories_[group] = {buckets, shift};
    buckets = Lists<Mark>::checked_offset(buckets + (uint64_t{events.count()} >> shift) + 1);
  }
  buckets_ = group_by_key<Mark>(buckets, [&](const auto& add) {
    for (ItemId item = 0; item < events.count(); ++item) {
      for (uint32_t place = events.begin(item); place < events.end(item); ++place) {
        const Event& event = events.values[place];
        if (group_of[place] != kNoGroup)
          add(directories_[group_of[place]].bucket(item), Mark{item, event.entry, event.time, 0, 0});
      }
    }
  });
  for (uint32_t bucket = 0; bucket < buckets; ++bucket) {
    const Mark* first = nullptr;
    for (Mark& mark : buckets_[bucket]) {
      checkpoint();
      if (first == nullptr || first->item != mark.item) first = &mark;
      const Mark& before = first == &mark ? mark : (&mark)[-1];
      mark.ages = before.ages + (mark.time - first->time);
      mark.by_the_end = before.by_the_end + kernel.mass(bins.cover(end - mark.time));
    }
  }
}

}  // namespace influence
