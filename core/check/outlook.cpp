// Contract: see the header. Method: what depends on an item and a time alone is worked out once, as a moment. A node's
// share of what is set off changes slowly, and is averaged over a few stretches of the calendar, weighted by what the
// item sets off in each among everybody.
#include "core/check/outlook.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"
#include "core/model/message.h"

namespace influence {

Outlook::Outlook(const Model& model, const ActionLog& log, const Catalog& catalog, double end)
    : Outlook(model, model.background.is_known() ? order_by_item(log) : Lists<Event>(), catalog, end) {}

Outlook::Outlook(const Model& model, const Lists<Event>& events, const Catalog& catalog, double end)
    : model_(model), background_(model.background), catalog_(catalog), clock_(model), end_(end) {
  if (!background_.is_known()) return;
  entries_ = events.values.size();
  turnover_ = &model.derived<Turnover>();
  bins_ = background_.settings[0].bins;
  ByBin masses{};
  for (size_t trigger = 0; trigger < kTriggers; ++trigger) {
    kernels_[trigger] = Kernel(bins_, background_.settings[0].masses[trigger]);
    ramps_[trigger] = Ramp(bins_, kernels_[trigger]);
    if (trigger != kLaunch) std::ranges::transform(masses, kernels_[trigger].masses(), masses.begin(), std::plus());
  }
  any_kernel_ = Kernel(bins_, masses);
  any_ramp_ = Ramp(bins_, any_kernel_);
  parallel_for(kCommunityLevels + 1, [&](size_t level) {
    if (level == kCommunityLevels) {
      marks_[kCrowd] = Marks(events, {}, 1, bins_, kernels_[kCrowd], end_);
    } else {
      marks_[kCoarseCommunity + level] =
          Marks(events, background_.communities[level], background_.community_shares[level].size(), bins_,
                kernels_[kCoarseCommunity + level], end_);
    }
  });
  courses_.resize(events.count());
  for_each_key(events.count(), [&](ItemId item) {
    if (events.length(item) == 0) return;
    Course& course = courses_[item];
    course.actors = events.length(item);
    course.popularity = Appeal(background_.popularity_effects, catalog.features[item]).value();
    for (size_t stretch = 0; stretch < kStretches; ++stretch) {
      const double before = std::exchange(course.all_set_off, set_off_by_all(item, end_of_stretch(stretch)));
      course.set_off[stretch] = static_cast<float>(std::max(course.all_set_off - before, 0.0));
    }
  });
}

inline size_t Outlook::next_stretch(double position) const {
  const auto periods = static_cast<double>(background_.present_activity.size());
  return std::min<size_t>(static_cast<uint32_t>(position / periods * kStretches) + 1, kStretches);
}

double Outlook::end_of_stretch(size_t stretch) const {
  const Calendar calendar{background_.period_starts};
  if (stretch + 1 == kStretches) return end_;
  return std::min(end_, calendar.time_at(static_cast<double>((stretch + 1) * calendar.periods()) / kStretches));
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

double Outlook::still_to_come(size_t trigger, double since, double time) const {
  return kernels_[trigger].mass(bins_.cover(end_ - since)) -
         (since <= time ? kernels_[trigger].mass(bins_.cover(time - since)) : 0);
}

inline float Outlook::still_to_come(size_t trigger, Span<Mark> run, double time, Sight sight) const {
  const Span<Mark> so_far = marks_until(run, time);
  const Span<Mark> known = sight == Sight::kAhead ? so_far : run;
  return known.empty() ? 0 : static_cast<float>(known.back().by_the_end - ramps_[trigger].set_off(so_far, time));
}

double Outlook::set_off_by_all(ItemId item, double time) const {
  const Span<Mark> marks = marks_until(crowd(item), time);
  if (marks.empty()) return 0;
  return courses_[item].popularity * kernels_[kLaunch].mass(bins_.cover(time - marks[0].time)) +
         any_ramp_.set_off(marks, time);
}

double Outlook::own_popularity(double later_actors, double expected) const {
  const Background::Settings& settings = background_.settings[0];
  return (settings.popularity_shape + settings.share * std::max(later_actors, 0.0)) /
         (settings.popularity_shape + std::max(expected, 0.0));
}

// The actions that are set off set off more, and so do those that they cause by influence. Two generations are counted,
// each with half of the time that is left.
double Outlook::factor_ahead(ItemId item, double time) const {
  const double half = (end_ - time) / 2;
  const double offspring = std::min(any_kernel_.mass(bins_.cover(half)), 1.0);
  const double influenced = (1 - background_.settings[0].share) * clock_.arriving_share(0, half);
  const auto actors = static_cast<double>(marks_until(crowd(item), time).size());
  return own_popularity(actors - 1, set_off_by_all(item, time)) * (1 + offspring * (1 + offspring + influenced));
}

Moment Outlook::moment(ItemId item, double time, Sight sight) const {
  Moment moment;
  if (time >= end_) return moment;
  const Span<Mark> marks = crowd(item);
  const Course& course = courses_[item];
  moment.to_come = static_cast<float>(course.popularity * still_to_come(kLaunch, marks[0].time, time) +
                                      still_to_come(kCrowd, marks, time, sight));
  moment.factor = static_cast<float>(sight == Sight::kAhead ? factor_ahead(item, time)
                                                            : own_popularity(course.actors - 1.0, course.all_set_off));
  if (clock_.is_after_calendar(time)) {
    moment.phase = turnover_->phase_at(time + mean_lag(end_ - time));
    return moment;
  }
  const double position = moment.blend.position = clock_.position(time);
  const double later = std::accumulate(course.set_off.begin() + next_stretch(position), course.set_off.end(), 0.0);
  double now = 1;
  // Less than this is rounding.
  constexpr double kLeastLater = 1e-9;
  if (sight == Sight::kHindsight && later > kLeastLater * std::max(course.all_set_off, kLeastLater)) {
    const double soon = std::max(course.all_set_off - later - set_off_by_all(item, time), 0.0);
    now = soon / (soon + later);
    moment.blend.later = static_cast<float>(1 / (soon + later));
  }
  const size_t period = std::min(static_cast<size_t>(position), background_.present_activity.size() - 1);
  moment.blend.now = static_cast<float>(now / background_.present_activity[period]);
  return moment;
}

// One item's cells are filled while its marks are in the cache, so a cell pays even if it is read only now and then.
Vec<uint32_t> Outlook::choose_columns(size_t level, double reads, size_t rows) const {
  constexpr double kLeastReadsPerCell = 0.5;
  constexpr size_t kMostCellsPerAction = 16;
  const Span<double> shares = background_.community_shares[level];
  Vec<uint32_t> groups;
  for (uint32_t group = 0; group < shares.size(); ++group) {
    if (reads * shares[group] > kLeastReadsPerCell * static_cast<double>(rows)) groups.push_back(group);
  }
  sort_cancellably(groups, [&](uint32_t left, uint32_t right) { return shares[left] > shares[right]; });
  // No result depends on the table, so it takes only memory that is to spare.
  const size_t spare = (host.memory_limit - std::min(memory_in_use(), host.memory_limit)) / 8;
  const size_t cells = std::min(kMostCellsPerAction * entries_, spare / sizeof(float));
  groups.resize(std::min(groups.size(), cells / std::max<size_t>(rows, 1)));
  return groups;
}

Moments Outlook::moments(Sight sight, double readers, double lag, double cut) const {
  Moments moments{sight, lag, {}, Vec<uint32_t>(entries_), {}};
  if (!background_.is_known()) return moments;
  const auto items = static_cast<uint32_t>(courses_.size());
  // Calls visit(mark, has_new_time) for the marks after the cut.
  const auto for_each_mark = [&](ItemId item, const auto& visit) {
    double time = cut;
    for (const Mark& mark : crowd(item).subspan(marks_until(crowd(item), cut).size())) {
      checkpoint();
      visit(mark, std::exchange(time, mark.time) != mark.time);
    }
  };
  Vec<uint32_t> starts(size_t{items} + 1);  // by item: the place of its first moment
  const auto actions = sum_over_keys<double>(items, [&](ItemId item, double& sum) {
    for_each_mark(item, [&](const Mark&, bool has_new_time) { ++sum, starts[item + 1] += has_new_time ? 1 : 0; });
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const size_t rows = starts.back();
  moments.all.resize(rows);

  std::array<Vec<uint32_t>, kCommunityLevels> tabulated;  // the community of each column
  for (size_t level = 0; level < kCommunityLevels; ++level) {
    const Vec<uint32_t>& groups = tabulated[level] = choose_columns(level, readers * actions, rows);
    Moments::Table& table = moments.tables[level];
    table.columns.assign(background_.community_shares[level].size(), Moments::kNoColumn);
    table.to_come.resize(groups.size() * rows);
    for (uint32_t column = 0; column < groups.size(); ++column) table.columns[groups[column]] = column;
  }

  PerWorker<Vec<double>> buffers;
  for_each_key(items, [&](ItemId item) {
    Vec<double>& times = buffers.local();
    times.clear();
    for_each_mark(item, [&](const Mark& mark, bool has_new_time) {
      if (has_new_time) times.push_back(mark.time + lag);
      const auto place = static_cast<uint32_t>(starts[item] + times.size() - 1);
      if (has_new_time) moments.all[place] = moment(item, times.back(), sight);
      moments.of_entry[mark.entry] = place;
    });
    for (size_t level = 0; level < kCommunityLevels; ++level) {
      const size_t trigger = kCoarseCommunity + level;
      for (size_t column = 0; column < tabulated[level].size(); ++column) {
        const Span<Mark> run = marks_[trigger].run(tabulated[level][column], item);
        float* cells = moments.tables[level].to_come.data() + column * rows + starts[item];
        for (size_t row = 0; row < times.size() && !run.empty(); ++row) {
          checkpoint();
          cells[row] = still_to_come(trigger, run, times[row], sight);
        }
      }
    }
  });
  return moments;
}

Outlook::Rates Outlook::rates_of_action(NodeId node, ItemId item, double time) const {
  const Calendar calendar{background_.period_starts};
  const Shares shares = clock_.is_after_calendar(time)
                            ? turnover_->shares_in(turnover_->phase_at(time), node, true)
                            : shares_of(node, 1 / background_.present_activity[calendar.period_of(time)]);
  double others = 0;
  for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger) {
    const uint32_t group = trigger == kCrowd ? 0 : background_.communities[trigger - kCoarseCommunity][node];
    double rate = 0;
    for_each_bin(bins_, marks_until(marks_[trigger].run(group, item), time), time, [&](uint8_t bin, Span<Mark> within) {
      rate +=
          kernels_[trigger].density(bin) * static_cast<double>(within.size() - (within.back().time == time ? 1 : 0));
    });
    others += rate * shares[trigger];
  }
  const Span<FeatureId> interests = model_.interests[node];
  const double scale = background_.activity[node] * bins_.first_width *
                       mean_affinity(background_.affinities, catalog_.features[item],
                                     [&](FeatureId feature) { return std::ranges::binary_search(interests, feature); });
  const double age = time - crowd(item)[0].time;
  return {scale * shares[kLaunch] * courses_[item].popularity * kernels_[kLaunch].density(bins_.of(age)),
          scale * others};
}

double Outlook::set_off_by_launch(ItemId item) const {
  return courses_[item].popularity * kernels_[kLaunch].mass(bins_.cover(end_ - crowd(item)[0].time));
}

void Viewpoint::load(NodeId node) {
  node_ = node;
  for (const FeatureId feature : std::exchange(interests_, outlook_.model_.interests[node])) is_interest_[feature] = 0;
  for (const FeatureId feature : interests_) is_interest_[feature] = 1;
  for (size_t level = 0; level < kCommunityLevels; ++level) {
    groups_[level] = background_.communities[level][node];
    const Moments::Table& table = moments_.tables[level];
    const uint32_t column = table.columns[groups_[level]];
    columns_[level] = column == Moments::kNoColumn ? nullptr : &table.to_come[column * moments_.all.size()];
  }
  ratios_ = outlook_.shares_of(node, 1);
  const auto periods = static_cast<double>(background_.present_activity.size());
  for (size_t stretch = 1; moments_.sight == Sight::kHindsight && stretch < shares_.size(); ++stretch) {
    const double position = (static_cast<double>(stretch) + 0.5) * periods / Outlook::kStretches;
    shares_[stretch] = static_cast<float>(outlook_.clock_.presence(node, position) /
                                          background_.present_activity[static_cast<size_t>(position)]);
  }
}

inline Shares Viewpoint::shares_at(const Moment& moment, ItemId item, double time) const {
  if (outlook_.clock_.is_after_calendar(time)) return outlook_.turnover_->shares_in(moment.phase, node_);
  const auto next = static_cast<int32_t>(outlook_.next_stretch(moment.blend.position));
  // Over all the stretches, and in four sums, so that it compiles to a few vector instructions.
  const Outlook::ByStretch& set_off = outlook_.courses_[item].set_off;
  Outlook::ByStretch terms;
  for (int32_t stretch = 0; stretch < int32_t{Outlook::kStretches}; ++stretch)
    terms[stretch] = set_off[stretch] * shares_[stretch] * (stretch >= next ? 1.0F : 0.0F);
  std::array<float, 4> sums{};
  for (size_t first = 0; first < terms.size(); first += sums.size()) {
    for (size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += terms[first + lane];
  }
  const double share = moment.blend.now * outlook_.clock_.presence(node_, moment.blend.position) +
                       double{moment.blend.later} * ((sums[0] + sums[1]) + (sums[2] + sums[3]));
  Shares shares = ratios_;
  for (double& each : shares) each *= share;
  return shares;
}

double Viewpoint::hazard(Action action, uint32_t place, double own_time) const {
  const Moment& moment = moments_.all[place];
  if (moment.factor == 0) return 0;
  const ItemId item = action.item;
  const double time = action.time + moments_.lag;
  const Shares shares = shares_at(moment, item, time);
  double total = moment.to_come * shares[kCrowd];
  for (size_t level = 0; level < kCommunityLevels; ++level) {
    const size_t trigger = kCoarseCommunity + level;
    total +=
        shares[trigger] * (columns_[level] != nullptr
                               ? columns_[level][place]
                               : outlook_.still_to_come(trigger, outlook_.marks_[trigger].run(groups_[level], item),
                                                        time, moments_.sight));
  }
  double factor = moment.factor;
  // No action is evidence for itself.
  if (own_time <= outlook_.end_) {
    for (size_t trigger = kCrowd; trigger < kTriggers; ++trigger)
      total -= outlook_.still_to_come(trigger, own_time, time) * shares[trigger];
    const double own = outlook_.any_kernel_.mass(outlook_.bins_.cover(outlook_.end_ - own_time));
    factor = outlook_.own_popularity(outlook_.courses_[item].actors - 2.0, outlook_.courses_[item].all_set_off - own);
  }
  return std::max(total, 0.0) * factor * background_.activity[node_] *
         mean_affinity(background_.affinities, outlook_.catalog_.features[item],
                       [&](FeatureId feature) { return is_interest_[feature] != 0; });
}

}  // namespace influence
