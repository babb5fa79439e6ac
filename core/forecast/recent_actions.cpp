#include "core/forecast/recent_actions.h"

namespace influence {

RecentActions::RecentActions(Span<Event> actions, const Succession::Settings& settings)
    : log_actions_(settings.actions) {
  std::ranges::copy_if(actions, std::back_inserter(moments_),
                       [&](const Event& each) { return each.time > settings.end; });
  order_actors(moments_);
  const auto are_one = [](const Event& left, const Event& right) {
    return left.time == right.time && left.node == right.node;
  };
  moments_.erase(std::unique(moments_.begin(), moments_.end(), are_one), moments_.end());
  for (size_t moment = moments_.size(); moment-- > 0;) {
    checkpoint();
    const bool is_tied = moment + 1 < moments_.size() && moments_[moment + 1].time == moments_[moment].time;
    moments_[moment].entry = is_tied ? moments_[moment + 1].entry : static_cast<uint32_t>(moment + 1);
    numbers_.try_emplace(moments_[moment].node, static_cast<uint32_t>(numbers_.size()));
  }
  steps_ = group_by_key<Step>(static_cast<uint32_t>(numbers_.size()), [&](const auto& add) {
    for (uint32_t moment = 0; moment < moments_.size(); ++moment)
      add(*numbers_.find(moments_[moment].node), Step{moment, {}});
  });
  for (uint32_t number = 0; number < steps_.count(); ++number) {
    Step last{steps_[number][0].moment, {}};
    for (Step& step : steps_[number]) {
      checkpoint();
      const Memories kept = fading(moments_[step.moment].entry - moments_[last.moment].entry, log_actions_);
      for (size_t memory = 0; memory < kept.size(); ++memory)
        step.memories[memory] = 1 + kept[memory] * last.memories[memory];
      last = step;
    }
  }
}

RecentActions::Trace RecentActions::trace_of(NodeId node, size_t known) const {
  const uint32_t* number = known == 0 ? nullptr : numbers_.find(node);
  if (number == nullptr) return {};
  const Span<Step> steps = steps_[*number];
  const auto count = static_cast<uint32_t>(std::ranges::lower_bound(steps, known, {}, &Step::moment) - steps.begin());
  if (count == 0) return {};
  const Step& last = steps[count - 1];
  Trace trace{count, moments_[last.moment].time,
              fading(static_cast<double>(known - moments_[last.moment].entry), log_actions_)};
  for (size_t memory = 0; memory < trace.memories.size(); ++memory) trace.memories[memory] *= last.memories[memory];
  return trace;
}

Memories RecentActions::fading(double moments, double log_actions) {
  // Each span is an eighth of the one before, so three squarings stand in for an exponential.
  static_assert(kMemorySpans[0] == 8 * kMemorySpans[1] && kMemorySpans[1] == 8 * kMemorySpans[2]);
  double kept = std::exp(-moments / log_actions / kMemorySpans[0]);
  Memories all;
  for (float& each : all) {
    each = kept < 1e-9 ? 0 : static_cast<float>(kept);
    kept = each;
    for (int squaring = 0; squaring < 3; ++squaring) kept *= kept;
  }
  return all;
}

}  // namespace influence
