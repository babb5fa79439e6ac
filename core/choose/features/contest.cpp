#include "core/choose/features/contest.h"

#include <numeric>

namespace influence {
namespace {

constexpr size_t kRivals = kMostLanes - 1;
// A first look at a group of entrants takes this much work, unless the budget is smaller.
constexpr double kFirstLook = 1e5;

struct Entrant {
  uint32_t place;
  Prospect prospect;
  Figure gain{};
  double work = 0;  // of each sample that it was in, added up
  Figure belief{};  // about its gain

  // The most that it may gain. The screen's bound counts only as long as the sample does not exceed it.
  double hope() const {
    return std::min(belief.mean + belief.error(), std::max(prospect.most, gain.mean + gain.scatter));
  }
};

class Contest {
 public:
  Contest(MessageSampler& sampler, const std::function<Message(size_t)>& message_of, double budget, double tolerance,
          Goal goal)
      : sampler_(sampler), message_of_(message_of), left_(budget), tolerance_(tolerance), goal_(goal) {}

  Winner run(Span<Prospect> prospects) {
    const double look = std::min(kFirstLook, left_ / 6);
    const Vec<uint32_t> order = most_promising(prospects, kRivals * static_cast<size_t>(left_ / 2 / look));
    if (sampler_.is_spent()) return {order[0], {prospects[order[0]].likely, kNever}};
    look_at(order, prospects, look);
    for (double work = look; !sampler_.is_spent();) {
      const size_t rivals = rank_entrants();
      if (rivals <= 1 || left_ < work) break;
      // Half of them go on, and the budget is divided among the rounds that this takes.
      const size_t groups = std::max<size_t>(1, std::min(rivals / kRivals / 2, static_cast<size_t>(left_ / 4 / work)));
      work = groups == 1 ? std::min(left_, work / kPilotShare / 2)
                         : left_ / (std::log2(groups) + 2) / static_cast<double>(groups);
      for (size_t first = 0; first < groups * kRivals; first += kRivals) {
        work = std::max(work, sample(std::span(entrants_).subspan(first, std::min(kRivals, rivals - first)), work) / 2);
      }
    }
    rank_entrants();
    return {entrants_[0].place, entrants_[0].belief};
  }

 private:
  // Takes half of the budget at most, and skips those whose bound shows that they lose.
  void look_at(Span<uint32_t> order, Span<Prospect> prospects, double look) {
    double assured = -kNever;
    const double reserve = left_ / 2;
    for (size_t next = 0; next < order.size() && (next == 0 || left_ - look >= reserve);) {
      const size_t first = entrants_.size();
      for (; next < order.size() && entrants_.size() - first < kRivals; ++next) {
        if (prospects[order[next]].most >= assured) entrants_.push_back({order[next], prospects[order[next]]});
      }
      const std::span group = std::span(entrants_).subspan(first);
      if (!group.empty()) sample(group, look);
      for (const Entrant& entrant : group) assured = std::max(assured, entrant.gain.mean - entrant.gain.scatter);
    }
  }

  double sample(std::span<Entrant> group, double work) {
    Vec<Message> messages;
    for (const Entrant& entrant : group) messages.push_back(message_of_(entrant.place));
    const Measurement samples = sampler_.sample(messages, work);
    rounding_ = 1e-10 * std::abs(samples.figures[0].mean);
    for (size_t lane = 0; lane < group.size(); ++lane) {
      Entrant& entrant = group[lane];
      entrant.work += work;
      Figure gain = samples.figures[lane + 1];
      if (goal_ == Goal::kLeast) gain.mean = -gain.mean;
      entrant.gain = entrant.gain.pooled(gain, work / entrant.work);
    }
    left_ -= std::max(samples.work, work / 2);
    return samples.work;
  }

  // A gain is taken for a multiple of its score plus an error, whose variance is fitted by moments. A belief stays
  // within the sample's interval (Efron and Morris, 1972), so that one entrant that the screen misjudges can still win.
  void update_beliefs() {
    double gains = 0;
    double scores = 0;
    for (const Entrant& entrant : entrants_) {
      gains += entrant.gain.mean * entrant.prospect.likely;
      scores += std::pow(entrant.prospect.likely, 2);
    }
    const double slope = gains > 0 ? gains / scores : 1;
    double misfit = 0;
    double noise = 0;
    for (const Entrant& entrant : entrants_) {
      misfit += std::pow(kZ95 * (entrant.gain.mean - slope * entrant.prospect.likely), 2);
      noise += std::pow(entrant.gain.scatter, 2);
    }
    const auto count = static_cast<double>(entrants_.size());
    const double variance = std::max(misfit - noise, noise / std::sqrt(count)) / count;
    for (Entrant& entrant : entrants_) {
      const auto [mean, scatter, unseen] = entrant.gain;
      const auto [likely, most] = entrant.prospect;
      // A sample can have missed no more than there is.
      const double doubt = std::hypot(scatter, std::min(unseen, std::max(most, std::abs(likely))));
      const double trust = doubt == 0 ? 0 : doubt * doubt / (doubt * doubt + variance);
      const double shift = std::clamp(trust * (slope * likely - mean), -doubt, doubt);
      entrant.belief = {mean + shift, doubt * std::sqrt(1 - trust), unseen};
    }
  }

  // Puts the leader first, and then by belief those that may be notably better. Returns how many these are in all.
  size_t rank_entrants() {
    update_beliefs();
    std::ranges::stable_sort(entrants_, {}, [](const Entrant& entrant) { return -entrant.belief.mean; });
    const double best = entrants_[0].belief.mean;
    const auto ties = std::ranges::find_if(entrants_, [&](const Entrant& entrant) {
      return entrant.belief.mean < best * (best > 0 ? 1 - 1e-10 : 1 + 1e-10) - rounding_;
    });
    std::iter_swap(entrants_.begin(), std::ranges::min_element(entrants_.begin(), ties, {}, &Entrant::place));
    const double to_beat = best - entrants_[0].belief.scatter / 2 + tolerance_ * std::abs(best) + rounding_;
    // The hope counts too, since it alone allows for rare events that both the samples and the screen have missed.
    std::ranges::stable_sort(entrants_.begin() + 1, entrants_.end(), {},
                             [](const Entrant& entrant) { return -entrant.belief.mean - entrant.hope(); });
    return std::stable_partition(entrants_.begin() + 1, entrants_.end(),
                                 [&](const Entrant& entrant) { return entrant.hope() > to_beat; }) -
           entrants_.begin();
  }

  MessageSampler& sampler_;
  const std::function<Message(size_t)>& message_of_;
  double left_, tolerance_;
  Goal goal_;
  double rounding_ = 0;
  Vec<Entrant> entrants_;
};

}  // namespace

Vec<uint32_t> most_promising(Span<Prospect> prospects, size_t count) {
  count = std::min(count, prospects.size());
  const auto top = [&](double Prospect::*score) {
    Vec<uint32_t> places(prospects.size());
    std::iota(places.begin(), places.end(), 0);
    // Rounding lets features that are alike tie.
    std::ranges::partial_sort(places, places.begin() + static_cast<ptrdiff_t>(count), {}, [&](uint32_t place) {
      checkpoint();
      const Prospect& prospect = prospects[place];
      const double among_unbounded = prospect.*score == kNever ? prospect.likely : 0;
      return std::tuple(-static_cast<float>(prospect.*score), -static_cast<float>(among_unbounded), place);
    });
    return places;
  };
  const std::array lists{top(&Prospect::likely), top(&Prospect::most)};
  Vec<uint32_t> order;
  Vec<bool> is_listed(prospects.size());
  for (size_t turn = 0; order.size() < count; ++turn) {
    const uint32_t place = lists[turn % 2][turn / 2];
    if (!is_listed[place]) order.push_back(place);
    is_listed[place] = true;
  }
  return order;
}

Winner run_contest(MessageSampler& sampler, Span<Prospect> entrants, const std::function<Message(size_t)>& message_of,
                   double budget, double tolerance, Goal goal) {
  return Contest(sampler, message_of, budget, tolerance, goal).run(entrants);
}

}  // namespace influence
