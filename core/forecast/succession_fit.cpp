// Contract: see the header. Method: each case stops an item before an action that the rehearsal did not see, and
// describes the true actor and a sample of rivals by what was known without it. The ranker is fitted by sampled softmax
// (Bengio and Senecal, 2008), whose correction for the sampling makes its output the odds among all nodes.
#include "core/forecast/succession_fit.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"
#include "core/forecast/habits.h"
#include "core/forecast/perceptron_fit.h"
#include "core/forecast/prospects.h"

namespace influence {
namespace {

constexpr size_t kMostCases = 8192;
constexpr size_t kFewestCases = 64;
constexpr size_t kMostCaseWork = size_t{1} << 26;  // of Prospects::work_of
constexpr size_t kChoices = 24;                    // the true actor and its rivals
constexpr double kLongestStretch = 1 << 14;        // times the wait for the next action
// The weights' prior precision. Cases share items and actors, so they say less than their number suggests.
constexpr double kRankerPrior = 30;

struct NextCase {
  uint64_t lot;
  ItemId item;
  uint32_t place;  // of the next actor
};

Vec<NextCase> sample_cases(const Lists<Event>& actors, const Rehearsal& rehearsal, uint64_t seed) {
  Vec<NextCase> cases;
  for (ItemId item = 0; item < actors.count(); ++item) {
    for (uint32_t place = 0; rehearsal.is_sampled[item] != 0 && place < actors.length(item); ++place) {
      checkpoint();
      const double time = actors[item][place].time;
      if (time > actors[item][0].time && rehearsal.is_unseen(item, time))
        cases.push_back({substream(seed, item, place), item, place});
    }
  }
  sort_cancellably(cases, [](const NextCase& left, const NextCase& right) { return left.lot < right.lot; });
  cases.resize(std::min(cases.size(), kMostCases));
  return cases;
}

// All that comes before the time of the case's action.
Span<Event> known_before(const Lists<Event>& actors, const NextCase& asked) {
  const Span<Event> all = actors[asked.item];
  return {all.begin(), std::ranges::lower_bound(all, all[asked.place].time, {}, &Event::time)};
}

// The first of the cases, as many as there is time to describe.
Span<NextCase> affordable_cases(const Model& model, const Lists<Event>& actors, Span<NextCase> cases) {
  size_t count = 0;
  for (size_t work = 0; count < cases.size() && (work < kMostCaseWork || count < 4 * kFewestCases); ++count) {
    checkpoint();
    work += Prospects::work_of(model, known_before(actors, cases[count]));
  }
  return cases.first(count);
}

// Draws nodes in equal parts by their ties, by their usual activity and by their recent actions.
class Rivals {
 public:
  Rivals(const Model& model, const Prospects& prospects, const RecentActions& recent, double now)
      : model_(model),
        prospects_(prospects),
        regulars_(model.derived<Regulars>()),
        recent_(recent),
        moments_(recent.before(now)) {
    lead_until_.reserve(prospects.tied().size());
    for (const Ties& ties : prospects.tied()) lead_until_.push_back(all_leads_ += prospects.lead(ties));
  }

  NodeId draw(Random& random) const {
    const double lot = random.uniform() * (all_leads_ + (moments_.empty() ? 1 : 2));
    if (lot < all_leads_)
      return prospects_.tied()[std::ranges::upper_bound(lead_until_, lot) - lead_until_.begin()].node;
    if (lot > all_leads_ + 1 && !moments_.empty())
      return moments_[random.below(static_cast<uint32_t>(moments_.size()))].node;
    return regulars_.nodes[regulars_.place_at(random.uniform() * regulars_.weight_before.back())];
  }

  // In proportion to the chance of a draw. 0 for a node that nothing is known of.
  double weight_of(const Ties& ties) const {
    return prospects_.lead(ties) + Regulars::weight_of(model_, ties.node) / regulars_.weight_before.back() +
           recent_.trace_of(ties.node, moments_.size()).moments / std::max(static_cast<double>(moments_.size()), 1.0);
  }

 private:
  const Model& model_;
  const Prospects& prospects_;
  const Regulars& regulars_;
  const RecentActions& recent_;
  Span<Event> moments_;
  Vec<double> lead_until_;
  double all_leads_ = 0;
};

class RankerExamples {
 public:
  RankerExamples(const Model& model, const History& history, const Lists<Event>& actors, Span<NextCase> cases)
      : model_(model),
        history_(history),
        actors_(actors),
        recent_(actors.values, model.succession.settings[0]),
        examples_{Succession::kInputs, kChoices, Vec<float>(cases.size() * kChoices * Succession::kInputs)},
        corrections_(cases.size() * kChoices) {
    PerWorker<Prospects> prospects;
    Vec<char> is_known(cases.size());
    parallel_ranges(cases.size(), 16, [&](size_t begin, size_t end) {
      for (size_t number = begin; number < end; ++number)
        is_known[number] = describe(cases[number], number, prospects.local()) ? 1 : 0;
    });
    for (uint32_t number = 0; number < cases.size(); ++number) {
      if (is_known[number] != 0) usable_.push_back(number);
    }
  }

  size_t usable() const { return usable_.size(); }

  Perceptron fit(uint64_t seed) const {
    const auto softmax_slopes = [&](uint32_t group, std::span<float> outputs) {
      for (size_t choice = 0; choice < kChoices; ++choice) outputs[choice] += corrections_[group * kChoices + choice];
      const float highest = std::ranges::max(outputs);
      float total = 0;
      for (float& output : outputs) total += output = std::exp(std::max(output - highest, -20.0F));
      for (float& output : outputs) output /= total;
      outputs[0] -= 1;
    };
    return fit_perceptron(examples_, usable_, softmax_slopes, kRankerPrior / static_cast<double>(usable()), seed);
  }

 private:
  // False if nothing was known of the true actor.
  bool describe(const NextCase& asked, size_t number, Prospects& prospects) {
    Random random(asked.lot);
    const Span<Event> all = actors_[asked.item];
    const Span<Event> known = known_before(actors_, asked);
    LiveItem item{known, history_.catalog.features[asked.item], known.back().time};
    NodeId truth = all[asked.place].node;
    Stretch stretch;
    // A third of the cases ask who comes within a time, after some silence.
    if (random.below(3) == 0) {
      const double silent = std::lerp(item.now, all[asked.place].time, random.uniform());
      item.now = silent < all[asked.place].time ? silent : item.now;
      const double wait = all[asked.place].time - item.now;
      const double horizon =
          wait * std::pow(std::clamp((history_.end - item.now) / wait, 1.0, kLongestStretch), random.uniform());
      const Span<Event> coming =
          actors_until(all, std::max(item.now + horizon, all[asked.place].time)).subspan(known.size());
      stretch = {static_cast<double>(coming.size()), horizon};
      truth = coming[random.below(static_cast<uint32_t>(coming.size()))].node;
    }
    // A quarter of the cases are for callers who pass no recent actions on other items.
    const RecentActions& recent = random.below(4) == 0 ? nothing_ : recent_;
    prospects.load(model_, item, stretch, recent, model_.nodes.size());
    const Rivals rivals(model_, prospects, recent, item.now);
    std::array<NodeId, kChoices> nodes{truth};
    for (NodeId& node : std::span(nodes).subspan(1)) prospects.prefetch(node = rivals.draw(random));
    for (size_t choice = 0; choice < kChoices; ++choice) {
      const Ties ties = prospects.ties_of(nodes[choice]);
      const double weight = rivals.weight_of(ties);
      if (weight == 0) return false;
      // An actor is no rival, and gets no weight.
      corrections_[number * kChoices + choice] = ties.has_acted ? -1e9F : static_cast<float>(-std::log(weight));
      std::ranges::copy(prospects.describe(ties.has_acted ? prospects.ties_of(truth) : ties),
                        examples_[number * kChoices + choice].begin());
    }
    return true;
  }

  const Model& model_;
  const History& history_;
  const Lists<Event>& actors_;
  const RecentActions recent_, nothing_{};
  Examples examples_;
  Vec<float> corrections_;  // by example
  Vec<uint32_t> usable_;    // cases
};

// The rehearsal's model, with the habits of the same time, as far as these cases need them.
Model with_habits(const Rehearsal& rehearsal, const Lists<Event>& actors, Span<NextCase> cases, double unit) {
  Vec<char> is_asked(rehearsal.model.nodes.size());
  for (const NextCase& asked : cases) {
    checkpoint();
    const Span<Event> known = known_before(actors, asked);
    for (const Event& actor : known.last(std::min(known.size(), Prospects::kLatestCompanions)))
      is_asked[actor.node] = 1;
  }
  const Lists<Event> seen = build_lists<Event>(actors.count(), [&](ItemId item, Vec<Event>& kept) {
    if (rehearsal.is_set_aside[item] == 0)
      std::ranges::copy(actors_until(actors[item], rehearsal.cut), std::back_inserter(kept));
  });
  ModelData data = rehearsal.model;
  data.succession = learn_habits(seen, data.nodes.size(), rehearsal.cut, unit, is_asked);
  return Model(std::move(data));
}

}  // namespace

Succession learn_succession(const History& history, const Lists<Event>& actors, const Rehearsal& rehearsal, double unit,
                            uint64_t seed) {
  Perceptron ranker;
  double newcomer_share = 0;
  {
    const Vec<NextCase> sampled = sample_cases(actors, rehearsal, seed);
    const Model earlier = with_habits(rehearsal, actors, sampled, unit);
    Prospects::prepare(earlier);
    const Span<NextCase> cases = affordable_cases(earlier, actors, sampled);
    const RankerExamples examples(earlier, history, actors, cases);
    if (examples.usable() < kFewestCases) return {};
    ranker = examples.fit(seed);
    newcomer_share = 1 - static_cast<double>(examples.usable()) / static_cast<double>(cases.size());
  }
  Succession succession = learn_habits(actors, history.log.node_count(), history.end, unit);
  Succession::Settings settings = succession.settings[0];
  settings.newcomer_share = newcomer_share;
  succession.settings = Vec<Succession::Settings>{settings};
  succession.ranker = std::move(ranker);
  return succession;
}

}  // namespace influence
