// Contract: see the header. Method: a trigger's kernel is constant on each bin, so what a group of actions has set off
// by some time is a sum over the bins, from prefix sums of the actions' times. The node's share of it changes slowly,
// and is averaged over a few stretches of the calendar, weighted by what the item sets off in each among everybody.
#include "core/check/outlook.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"
#include "core/evidence/timeline.h"
#include "core/model/message.h"

namespace influence {
namespace {

// std::partition_point without branches, since none could be predicted.
template <class T, class IsBefore>
const T* first_not(const T* first, const T* end, const IsBefore& is_before) {
  if (first == end) return end;
  for (auto length = static_cast<size_t>(end - first); length > 1; length -= length / 2)
    first += static_cast<size_t>(is_before(first[length / 2 - 1])) * (length / 2);
  return first + static_cast<size_t>(is_before(*first));
}

}  // namespace

Outlook::Outlook(const Model& model, const ActionLog& log, const Catalog& catalog, double end)
    : model_(model), background_(model.background), catalog_(catalog), end_(end) {
  if (!background_.is_known()) return;
  turnover_ = &model.derived<Turnover>();
  bins_ = background_.settings[0].bins;
  for (size_t trigger = 0; trigger < kTriggers; ++trigger)
    kernels_[trigger] = Kernel(bins_, background_.settings[0].masses[trigger]);
  const Lists<Event> events = order_by_item(log);
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
    marks_[trigger] = build_lists<Mark>(events.count(), [&](ItemId item, Vec<Mark>& marks) {
      const size_t begin = marks.size();
      for (const Event& event : events[item]) marks.push_back({group_of(trigger, event.node), event.time, 0, 0});
      sort_cancellably(std::span(marks).subspan(begin), [](const Mark& left, const Mark& right) {
        return std::pair(left.group, left.time) < std::pair(right.group, right.time);
      });
      Mark last{};
      for (Mark& mark : std::span(marks).subspan(begin)) {
        if (mark.group != last.group) last = {};
        mark.ages = last.ages + (mark.time - events[item][0].time);
        mark.by_the_end = last.by_the_end + kernels_[trigger].mass(bins_.cover(end_ - mark.time));
        last = mark;
      }
    });
    if (trigger == kCrowd) continue;
    groups_[trigger].resize(marks_[trigger].values.size());
    for_each_key(groups_[trigger].size(),
                 [&](uint32_t mark) { groups_[trigger][mark] = marks_[trigger].values[mark].group; });
  }
  ByBin masses{};
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger)
    std::ranges::transform(masses, kernels_[trigger].masses(), masses.begin(), std::plus());
  any_kernel_ = Kernel(bins_, masses);
  const Calendar calendar{background_.period_starts};
  courses_.resize(events.count());
  for_each_key(events.count(), [&](ItemId item) {
    if (events.length(item) == 0) return;
    Course& course = courses_[item];
    course.popularity = static_cast<float>(Appeal(background_.popularity_effects, catalog.features[item]).value());
    for (size_t stretch = 0; stretch < kStretches; ++stretch) {
      const double until = stretch + 1 == kStretches
                               ? end_
                               : calendar.time_at(static_cast<double>((stretch + 1) * calendar.periods()) / kStretches);
      course.set_off[stretch] = static_cast<float>(set_off_by_all(item, std::min(until, end_)));
    }
  });
}

uint32_t Outlook::group_of(size_t trigger, NodeId node) const {
  if (trigger == kCrowd) return 0;
  return node < model_.nodes.size() ? background_.communities[trigger - kCoarseCommunity][node] : UINT32_MAX;
}

Span<Outlook::Mark> Outlook::marks_around(size_t trigger, NodeId node, ItemId item) const {
  const Span<Mark> marks = marks_[trigger][item];
  if (trigger == kCrowd) return marks;
  const uint32_t group = group_of(trigger, node);
  const uint32_t* groups = groups_[trigger].data() + marks_[trigger].begin(item);
  const uint32_t* first = first_not(groups, groups + marks.size(), [&](uint32_t each) { return each < group; });
  const uint32_t* end = first_not(groups, groups + marks.size(), [&](uint32_t each) { return each <= group; });
  return marks.subspan(first - groups, end - first);
}

Shares Outlook::shares_of(NodeId node, double among_everybody) const {
  Shares shares;
  shares.fill(among_everybody);
  for (size_t level = 0; level < kCommunityLevels; ++level)
    shares[kCoarseCommunity + level] /= background_.community_shares[level][background_.communities[level][node]];
  return shares;
}

double Outlook::mean_lag(double longest) const {
  const LagBins::Cover cover = bins_.cover(longest);
  double sum = 0;
  for (size_t bin = 0; bin <= cover.bin; ++bin) {
    const double part = bin == cover.bin ? cover.part : 1;
    sum += part * any_kernel_.masses()[bin] * (bins_.end(bin) - (1 - part / 2) * bins_.width(bin));
  }
  return sum > 0 ? sum / any_kernel_.mass(cover) : 0;
}

double Outlook::activity_on(NodeId node, ItemId item) const {
  const Span<FeatureId> interests = model_.interests[node];
  return background_.activity[node] *
         mean_affinity(background_.affinities, catalog_.features[item],
                       [&](FeatureId feature) { return std::ranges::binary_search(interests, feature); });
}

template <class Visit>
void Outlook::for_each_bin(Span<Mark> marks, double time, const Visit& visit) const {
  const Mark* end = std::ranges::upper_bound(marks.data(), marks.data() + marks.size(), time, {}, &Mark::time);
  while (end != marks.data()) {
    const uint8_t bin = bins_.of(time - end[-1].time);
    const double earliest = bin + 1 == kLagBins ? -kNever : time + bins_.tick / 2 - bins_.end(bin);
    // Most bins hold few marks, and the search would miss the cache.
    constexpr ptrdiff_t kFew = 16;
    const Mark* first = end - 1;
    if (first - marks.data() > kFew && first[-kFew].time > earliest) {
      first = std::ranges::upper_bound(marks.data(), first - kFew, earliest, {}, &Mark::time);
    } else {
      while (first != marks.data() && first[-1].time > earliest) --first;
    }
    visit(bin, Span<Mark>(first, end));
    end = first;
  }
}

double Outlook::set_off(const Kernel& kernel, Span<Mark> marks, double launch, double time) const {
  double total = 0;
  for_each_bin(marks, time, [&](uint8_t bin, Span<Mark> within) {
    const auto count = static_cast<double>(within.size());
    const Mark& first = within.front();
    const double mean_time =
        first.time + (within.back().ages - first.ages - (count - 1) * (first.time - launch)) / count;
    const double part = 1 - (bins_.end(bin) - (time - mean_time) - bins_.tick) / bins_.width(bin);
    total += count * kernel.mass({bin, bin + 1 == kLagBins ? 1 : std::clamp(part, 0.0, 1.0)});
  });
  return total;
}

double Outlook::set_off_by_all(ItemId item, double time) const {
  const double launch = marks_[kCrowd][item][0].time;
  if (time < launch) return 0;
  return courses_[item].popularity * kernels_[kLaunch].mass(bins_.cover(time - launch)) +
         set_off(any_kernel_, marks_[kCrowd][item], launch, time);
}

double Outlook::mean_share(NodeId node, ItemId item, double time, bool looks_ahead) const {
  const Calendar calendar{background_.period_starts};
  const double periods = calendar.periods();
  const Stay& stay = background_.stays[node];
  const auto share_at = [&](double position) {
    return stay.chance_at(position) /
           background_.present_activity[static_cast<size_t>(std::min(position, periods - 1))];
  };
  const double position = calendar.position(time);
  const auto current = static_cast<size_t>(position / periods * kStretches);
  const auto& totals = courses_[item].set_off;
  if (!looks_ahead || current + 1 >= kStretches || totals[current] == totals.back()) return share_at(position);
  const double soon = std::max(totals[current] - set_off_by_all(item, time), 0.0);
  double sum = soon * share_at(position);
  for (size_t stretch = current + 1; stretch < kStretches; ++stretch) {
    sum +=
        (totals[stretch] - totals[stretch - 1]) * share_at((static_cast<double>(stretch) + 0.5) * periods / kStretches);
  }
  return sum / (soon + totals.back() - totals[current]);
}

double Outlook::hazard(NodeId node, ItemId item, double time, double known_until, double own_time) const {
  if (!background_.is_known() || time >= end_ || marks_[kCrowd].length(item) == 0) return 0;
  const auto still_to_come = [&](size_t trigger, double since) {
    return kernels_[trigger].mass(bins_.cover(end_ - since)) -
           (since <= time ? kernels_[trigger].mass(bins_.cover(time - since)) : 0);
  };
  const double launch = marks_[kCrowd][item][0].time;
  const Shares shares = time >= Calendar{background_.period_starts}.starts.back()
                            ? turnover_->shares_at(node, time + mean_lag(end_ - time))
                            : shares_of(node, mean_share(node, item, time, known_until > time));
  double total = courses_[item].popularity * still_to_come(kLaunch, launch) * shares[kLaunch];
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
    Span<Mark> marks = marks_around(trigger, node, item);
    if (known_until < end_) marks = {marks.begin(), std::ranges::upper_bound(marks, known_until, {}, &Mark::time)};
    if (marks.empty()) continue;
    const double own = own_time <= end_ ? still_to_come(trigger, own_time) : 0;
    total += (marks.back().by_the_end - set_off(kernels_[trigger], marks, launch, time) - own) * shares[trigger];
  }
  return std::max(total, 0.0) * activity_on(node, item);
}

double Outlook::own_popularity(double later_actors, double expected) const {
  const Background::Settings& settings = background_.settings[0];
  return (settings.popularity_shape + settings.share * std::max(later_actors, 0.0)) /
         (settings.popularity_shape + std::max(expected, 0.0));
}

double Outlook::hazard_in_hindsight(NodeId node, ItemId item, double time, double own_time) const {
  if (!background_.is_known() || marks_[kCrowd].length(item) == 0) return 0;
  const bool has_acted = own_time <= end_;
  const double expected =
      courses_[item].set_off.back() - (has_acted ? any_kernel_.mass(bins_.cover(end_ - own_time)) : 0);
  return hazard(node, item, time, kNever, own_time) *
         own_popularity(marks_[kCrowd].length(item) - (has_acted ? 2.0 : 1.0), expected);
}

// The actions that are set off set off more, and so do those that they cause by influence. Two generations are counted,
// each with half of the time that is left.
double Outlook::hazard_ahead(NodeId node, ItemId item, double time) const {
  if (!background_.is_known() || marks_[kCrowd].length(item) == 0) return 0;
  const double half = std::max(end_ - time, 0.0) / 2;
  const double offspring = std::min(any_kernel_.mass(bins_.cover(half)), 1.0);
  const double influenced = (1 - background_.settings[0].share) * arriving_share(0, half);
  const Span<Mark> marks = marks_[kCrowd][item];
  const auto actors = static_cast<double>(std::ranges::upper_bound(marks, time, {}, &Mark::time) - marks.begin());
  return hazard(node, item, time, time, kNever) * own_popularity(actors - 1, set_off_by_all(item, time)) *
         (1 + offspring * (1 + offspring + influenced));
}

Outlook::Rates Outlook::rates_of_action(NodeId node, ItemId item, double time) const {
  if (!background_.is_known()) return {};
  const Calendar calendar{background_.period_starts};
  const Shares shares = time >= calendar.starts.back()
                            ? turnover_->shares_at(node, time, true)
                            : shares_of(node, 1 / background_.present_activity[calendar.period_of(time)]);
  double others = 0;
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
    double rate = 0;
    for_each_bin(marks_around(trigger, node, item), time, [&](uint8_t bin, Span<Mark> within) {
      rate +=
          kernels_[trigger].density(bin) * static_cast<double>(within.size() - (within.back().time == time ? 1 : 0));
    });
    others += rate * shares[trigger];
  }
  const double scale = activity_on(node, item) * bins_.first_width;
  const double age = time - marks_[kCrowd][item][0].time;
  return {scale * shares[kLaunch] * courses_[item].popularity * kernels_[kLaunch].density(bins_.of(age)),
          scale * others};
}

double Outlook::set_off_by_launch(ItemId item) const {
  return courses_[item].popularity * kernels_[kLaunch].mass(bins_.cover(end_ - marks_[kCrowd][item][0].time));
}

double Outlook::weight_factor_if_there(NodeId source, NodeId target) const {
  return 1 / Background::staying_factor(background_.stays[source], background_.stays[target],
                                        background_.settings[0].usual_presence);
}

double Outlook::weight_factor(NodeId source, NodeId target, double time) const {
  if (!background_.is_known()) return 1;
  const Stay& stay = background_.stays[target];
  const Calendar calendar{background_.period_starts};
  const double presence = time >= calendar.starts.back() ? stay.is_there : stay.chance_at(calendar.position(time));
  return presence * weight_factor_if_there(source, target);
}

double Outlook::arriving_share(double from, double to) const {
  if (!background_.is_known()) return 1;
  const auto by = [&](double lag) { return lag == kNever ? 1 : model_.delays.chance_within(lag + bins_.tick / 2); };
  return std::max(by(to) - by(from), 0.0);
}

}  // namespace influence
