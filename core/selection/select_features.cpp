#include "core/selection/select_features.h"

#include "core/selection/contest.h"
#include "core/selection/mean_field.h"

namespace influence {
namespace {

// No contest has more entrants than this, however cheap they are.
constexpr size_t kMostEntrants = 1024;
// With this few ways to choose, all are tried.
constexpr double kFewCombinations = 256;

// Gives up the picks `out` for the features `in`.
struct Exchange {
  Message out, in;
};

class Search {
 public:
  Search(const Campaign& campaign, const Message& message, Span<FeatureId> candidates, const Precision& precision)
      : base_(message),
        others_(candidates.begin(), candidates.end()),
        screen_(campaign, true),
        referee_(campaign, precision) {}

  const Message& picks() const { return picks_; }

  // False if every feature would lower the spread.
  bool add_best(double budget) {
    const Message now = message_after({});
    const Message shortlist = ranked(others_, screen_.scores(now), std::greater());
    // Entrant 1 adds nothing.
    const auto feature = [&](size_t entrant) { return shortlist[entrant == 0 ? 0 : entrant - 1]; };
    const size_t winner =
        referee_.winner({shortlist.size() + 1,
                         [&](size_t entrant) {
                           return entrant == 1 ? now : message_after({{}, {feature(entrant)}});
                         },
                         [&](size_t entrant) { return entrant == 1 ? UINT64_MAX : uint64_t{feature(entrant)}; }},
                        budget);
    if (winner != 1) apply({{}, {feature(winner)}});
    return winner != 1;
  }

  // Tries to exchange one pick, then two. `room` more picks may be added. False if nothing helps.
  bool improve(size_t room) {
    const Vec<double>& scores = screen_.scores(message_after({}));
    const Message weakest = ranked(picks_, scores, std::less());
    const Message strongest = ranked(others_, scores, std::greater());
    return adopt_best(single_exchanges(weakest, strongest, room), 1) ||
           adopt_best(pair_exchanges(weakest, strongest, room), 1);
  }

  // Tries every set of k candidates, best scores first.
  void try_all(size_t k) {
    Message all = picks_;
    const Message strongest = ranked(others_, screen_.scores(message_after({})), std::greater());
    all.insert(all.end(), strongest.begin(), strongest.end());
    Vec<uint8_t> is_chosen(all.size());
    std::fill_n(is_chosen.begin(), k, 1);
    Vec<Exchange> exchanges;
    do {
      Exchange& exchange = exchanges.emplace_back();
      for (size_t place = 0; place < all.size(); ++place) {
        if (place < picks_.size() && is_chosen[place] == 0) exchange.out.push_back(all[place]);
        if (place >= picks_.size() && is_chosen[place] != 0) exchange.in.push_back(all[place]);
      }
    } while (std::prev_permutation(is_chosen.begin(), is_chosen.end()));
    adopt_best(exchanges, 8);
  }

 private:
  // The first kMostEntrants by score. Rounding lets features that are alike tie, and ties go to the smaller id.
  template <class Before>
  static Message ranked(Message features, const Vec<double>& scores, Before before) {
    const auto middle = features.begin() + static_cast<ptrdiff_t>(std::min(kMostEntrants, features.size()));
    const auto order = [&](FeatureId left, FeatureId right) {
      const auto left_score = static_cast<float>(scores[left]);
      const auto right_score = static_cast<float>(scores[right]);
      return left_score != right_score ? before(left_score, right_score) : left < right;
    };
    std::nth_element(features.begin(), middle, features.end(), order);
    features.erase(middle, features.end());
    std::sort(features.begin(), features.end(), order);
    return features;
  }

  // Along the diagonals of (weakest pick, strongest other). The first "other" is none at all.
  static Vec<Exchange> single_exchanges(const Message& weakest, const Message& strongest, size_t room) {
    Vec<Exchange> exchanges;
    if (room > 0 && !strongest.empty()) exchanges.push_back({{}, {strongest.front()}});
    for (size_t diagonal = 0; diagonal < weakest.size() + strongest.size() && exchanges.size() < kMostEntrants;
         ++diagonal) {
      for (size_t out = 0; out <= diagonal && out < weakest.size(); ++out) {
        const size_t in = diagonal - out;
        if (in <= strongest.size())
          exchanges.push_back({{weakest[out]}, in == 0 ? Message() : Message{strongest[in - 1]}});
      }
    }
    return exchanges;
  }

  static Vec<Exchange> pair_exchanges(const Message& weakest, const Message& strongest, size_t room) {
    Vec<Exchange> exchanges;
    const size_t leaving = 2 - std::min<size_t>(room, 2);
    if (weakest.size() < leaving) return exchanges;
    const Message out(weakest.begin(), weakest.begin() + static_cast<ptrdiff_t>(leaving));
    for (size_t second = 1; second < strongest.size() && exchanges.size() < kMostEntrants; ++second) {
      for (size_t first = 0; first < second; ++first) exchanges.push_back({out, {strongest[first], strongest[second]}});
    }
    return exchanges;
  }

  bool adopt_best(const Vec<Exchange>& exchanges, double budget) {
    const size_t winner = referee_.winner(
        {exchanges.size() + 1,
         [&](size_t entrant) { return message_after(entrant == 0 ? Exchange() : exchanges[entrant - 1]); }},
        budget);
    if (winner > 0) apply(exchanges[winner - 1]);
    return winner > 0;
  }

  static void move(const Message& leaving, const Message& joining, Message& features) {
    for (const FeatureId feature : leaving) std::erase(features, feature);
    features.insert(features.end(), joining.begin(), joining.end());
  }

  Message message_after(const Exchange& exchange) const {
    Message message = picks_;
    move(exchange.out, exchange.in, message);
    move({}, base_, message);
    return message;
  }

  void apply(const Exchange& exchange) {
    move(exchange.out, exchange.in, picks_);
    move(exchange.in, exchange.out, others_);
  }

  const Message& base_;
  Message picks_;
  Message others_;
  MeanField screen_;
  Referee referee_;
};

bool has_few_combinations(size_t count, size_t k) {
  double combinations = 1;
  for (size_t taken = 0; taken < std::min(k, count - k) && combinations <= kFewCombinations; ++taken) {
    combinations *= static_cast<double>(count - taken) / static_cast<double>(taken + 1);
  }
  return combinations <= kFewCombinations;
}

}  // namespace

Message select_features(const Campaign& campaign, const Message& message, Span<FeatureId> candidates, size_t k,
                        const Precision& precision) {
  k = std::min(k, candidates.size());
  if (k == 0) return {};
  Search search(campaign, message, candidates, precision);
  // The longer the message, the less hangs on the order of any two picks.
  const double budget = std::clamp(16 / static_cast<double>(k), 0.25, 1.0);
  do {
    report_progress("choosing features", static_cast<double>(search.picks().size()), static_cast<double>(k));
  } while (search.add_best(budget) && search.picks().size() < k);
  if (k == 1) return search.picks();

  report_progress("exchanging features");
  if (has_few_combinations(candidates.size(), k)) search.try_all(k);
  const size_t most_rounds = 3 + k / 8;
  for (size_t round = 0; round < most_rounds && search.improve(k - search.picks().size()); ++round) {
  }
  return search.picks();
}

}  // namespace influence
