// What a model expects of a node on a logged item, besides its edges' weights: the background, and who is there when.
#pragma once

#include "core/check/marks.h"
#include "core/check/turnover.h"
#include "core/evidence/catalog.h"
#include "core/model/model.h"

namespace influence {

// What is known of an item's actions at some time: those of the whole log, or only those so far.
enum class Sight : uint8_t { kHindsight, kAhead };

// All that the background's hazard takes from an item and a time, whichever node is asked about.
struct Moment {
  double time = 0;
  double position = 0;  // in the model's calendar, or kNever after it
  ItemId item = 0;
  float to_come = 0;  // what the launch and the crowd still set off
  float factor = 0;   // on the hazard of a node that has not acted; 0 if nothing is to come

  // The weights of a node's presence now, and of its shares from `next_stretch` on.
  struct Blend {
    float now, later;
    int32_t next_stretch;
  };
  union {
    Blend blend{};          // within the calendar
    Turnover::Phase phase;  // after it
  };
};

// A moment for each item and time of a log's first actions. Ties share one.
struct Moments {
  static constexpr uint32_t kNoColumn = UINT32_MAX;

  Sight sight = Sight::kAhead;
  Vec<Moment> all;         // empty without a background
  Vec<uint32_t> of_entry;  // by entry of the first actions: where in `all`

  // What the largest communities still set off. Their runs are the longest to sum, and are asked for most often.
  struct Table {
    Vec<uint32_t> columns;  // by community
    Vec<float> to_come;     // by column, and then by moment
  };
  std::array<Table, kCommunityLevels> tables;
};

// Safe to read from any thread. For a model without a background, hazards are 0 and factors are 1.
class Outlook {
 public:
  // The log is in the model's numbers, and ends at `end`. Actors beyond the model's nodes count for the crowd
  // alone, and cannot be asked about. The model and the catalog must outlive this.
  Outlook(const Model& model, const ActionLog& log, const Catalog& catalog, double end);
  Outlook(const Model& model, const Lists<Event>& events, const Catalog& catalog, double end);

  // The moments `lag` after the actions that came after `cut`. Each action will be asked about some `readers` times,
  // which changes the speed alone.
  Moments moments(Sight sight, double readers, double lag = 0, double cut = -kNever) const;

  // Frees what only moments and rates need.
  void forget_crowd() { marks_[kCrowd] = {}; }

  // The background's rates at the node's own action, given that it was there, for each width of the first bin. The
  // others' actions up to that time count, and so do ties.
  struct Rates {
    double launch, others;
  };
  Rates rates_of_action(NodeId node, ItemId item, double time) const;
  // How many actions the launch should set off by the end, at the popularity that the item's features suggest.
  double set_off_by_launch(ItemId item) const;

  // What multiplies a weight for an action of its source at this time. The model's weights are those at the end of its
  // own log, when the source or the target may have left.
  double weight_factor(NodeId source, NodeId target, double time) const;
  double weight_factor_if_there(NodeId source, NodeId target) const {
    return 1 / Background::staying_factor(background_.stays[source], background_.stays[target],
                                          background_.settings[0].usual_presence);
  }
  // In the model's calendar, or kNever after it.
  double position(double time) const;
  // The chance that the node is there at a position.
  double presence(NodeId node, double position) const {
    return position == kNever ? background_.stays[node].is_there : background_.stays[node].chance_at(position);
  }

  // The share of an edge's influence that arrives after `from` and by `to`, in time since the source's action. With
  // `from` = 0 it leaves out what arrives so soon that the log would show the same time.
  double arriving_share(double from, double to) const;

  // The longest lag that the model cannot tell from a tie, since they share its first bin.
  double unresolved_lag() const { return bins_.first_width - bins_.tick; }

 private:
  friend class Viewpoint;

  static constexpr size_t kStretches = 16;
  using ByStretch = std::array<float, kStretches>;
  struct Course {
    ByStretch set_off;  // in each stretch of the calendar
    double all_set_off;
    double popularity;
    uint32_t actors;
  };

  Span<Mark> crowd(ItemId item) const { return marks_[kCrowd].run(0, item); }
  // `time` is not before the item's first action.
  Moment moment(ItemId item, double time, Sight sight) const;
  // `starts` has each item's first moment.
  void tabulate(size_t level, double reads, Span<uint32_t> starts, Moments& moments) const;
  double end_of_stretch(size_t stretch) const;
  Shares shares_of(NodeId node, double among_everybody) const;
  // Of what an action sets off within this time.
  double mean_lag(double longest) const;
  // What one trigger at `since` sets off after `time`.
  double still_to_come(size_t trigger, double since, double time) const;
  // What a run of marks sets off after `time`.
  float still_to_come(size_t trigger, Span<Mark> run, double time, Sight sight) const;
  double set_off_by_all(ItemId item, double time) const;
  // How much more popular an item is than the kernels expect, by its actors after the first.
  double own_popularity(double later_actors, double expected) const;
  double factor_ahead(ItemId item, double time) const;

  const Model& model_;
  const Background& background_;
  const Catalog& catalog_;
  double end_;
  size_t entries_ = 0;
  const Turnover* turnover_ = nullptr;
  LagBins bins_;
  std::array<Kernel, kTriggers> kernels_;
  Kernel any_kernel_;  // the sum of those that actions trigger
  std::array<Ramp, kTriggers> ramps_;
  Ramp any_ramp_;
  Vec<Course> courses_;  // by item
  std::array<Marks, kTriggers> marks_;
};

// The background's hazards for one node at a time, of a model that has a background. Each is that of acting on a
// moment's item from just after its time to the end, and the chance of that is 1 - exp(-hazard).
class Viewpoint {
 public:
  // The arguments must outlive this.
  Viewpoint(const Outlook& outlook, const Moments& moments)
      : outlook_(outlook),
        background_(outlook.background_),
        moments_(moments),
        is_interest_(background_.affinities.size()) {}

  void load(NodeId node);

  // `place` is the moment's. `own_time` is that of the node's action, or kNever. Looking ahead, it is kNever.
  double hazard(uint32_t place, double own_time = kNever) const;

  // The two rounds of cache misses of a hazard, in order.
  [[gnu::always_inline]] void prefetch_first(ItemId item, uint32_t place) const {
    __builtin_prefetch(&moments_.all[place].time);
    __builtin_prefetch(&moments_.all[place].phase);
    __builtin_prefetch(&outlook_.courses_[item].set_off.front());
    __builtin_prefetch(&outlook_.courses_[item].set_off.back());
    __builtin_prefetch(outlook_.catalog_.features[item].data());
    for (size_t level = 0; level < kCommunityLevels; ++level) {
      if (columns_[level] != nullptr) {
        __builtin_prefetch(&columns_[level][place]);
      } else {
        outlook_.marks_[kCoarseCommunity + level].prefetch_bucket(groups_[level], item);
      }
    }
  }
  [[gnu::always_inline]] void prefetch_second(ItemId item) const {
    for (const FeatureId feature : outlook_.catalog_.features[item])
      __builtin_prefetch(&background_.affinities[feature]);
    for (size_t level = 0; level < kCommunityLevels; ++level) {
      if (columns_[level] == nullptr) outlook_.marks_[kCoarseCommunity + level].prefetch_run(groups_[level], item);
    }
  }

 private:
  // For each unit of its activity, the node's shares of what the item sets off from the moment on.
  Shares shares_at(const Moment& moment) const;

  const Outlook& outlook_;
  const Background& background_;
  const Moments& moments_;
  NodeId node_ = 0;
  std::array<uint32_t, kCommunityLevels> groups_{};
  std::array<const float*, kCommunityLevels> columns_{};  // null unless the group has one
  Shares ratios_{};                                       // of its shares to that among everybody
  Outlook::ByStretch shares_{};                           // among everybody, in the middle of each stretch
  Span<FeatureId> interests_;
  Vec<uint8_t> is_interest_;  // by feature
};

}  // namespace influence
