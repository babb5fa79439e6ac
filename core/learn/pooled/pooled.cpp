#include "core/learn/pooled/pooled.h"

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/learn/pooled/background_fit.h"
#include "core/learn/pooled/influence_fit.h"

namespace influence {
namespace {

// The fit has settled once the credit for influence moves by less than this share of itself, summed over the actions.
constexpr double kSettled = 0.01;
// Influence this small a share of the actions needs no more precision.
constexpr double kNegligibleShare = 0.01;
// The priors' shapes need a few rounds, even where the credit does not.
constexpr int kLeastRounds = 3;
constexpr int kMostRounds = 60;
constexpr int kTurnsOnSample = 2;
constexpr int kStepsOfContent = 3;
constexpr size_t kSampledActions = 16384;

// What one pass over the actions found.
struct Credit {
  ByPart by_part{}, squares{};
  double moved = 0;
  double referred = 0;

  double of(size_t cause) const {
    return std::reduce(&by_part[part_of(cause, 0)], &by_part[part_of(cause, 0)] + kLagBins);
  }

  Credit& operator+=(const Credit& other) {
    std::ranges::transform(by_part, other.by_part, by_part.begin(), std::plus());
    std::ranges::transform(squares, other.squares, squares.begin(), std::plus());
    moved += other.moved;
    referred += other.referred;
    return *this;
  }
};

class PooledFit {
 public:
  PooledFit(const Facts& facts, Neighbours& neighbours, Diffusion diffusion, Span<Communities> communities)
      : facts_(facts),
        background_(facts, communities),
        influence_(facts, neighbours, diffusion),
        influenced_(facts.action_count()) {
    for (uint32_t entry = 0; entry < facts.action_count(); ++entry) {
      checkpoint();
      if (facts.action_count() <= kSampledActions || scramble(entry) % facts.action_count() < kSampledActions)
        sampled_.push_back(entry);
    }
  }

  void run() {
    const auto actions = static_cast<double>(facts_.action_count());
    totals_.fill(actions / kCauses);
    for (int turn = 0; turn < kTurnsOnSample; ++turn) balance_on_sample();
    double by_content = 0;
    for (int round = 1;; ++round) {
      report_progress("fitting the weights");
      expose();
      share_credit();
      if (credit_.referred > 0)
        unreferred_share_ = static_cast<float>(std::max(1 - credit_.referred / credit_.of(kInfluence), 1e-6));
      const double before = totals_[kInfluence];
      change_levels(balance_parts(sample_, credit_.by_part, expected_));
      background_.update();
      const double little = kSettled * (credit_.of(kInfluence) + kNegligibleShare * actions);
      const bool has_settled =
          round >= kLeastRounds && credit_.moved < little && std::abs(totals_[kInfluence] - before) < little / 2;
      // Where only the features still move, they need no new credit for each step.
      if (has_settled) {
        for (int step = 0; step < kStepsOfContent && by_content >= little / 2; ++step) by_content = influence_.update();
      }
      if (round == kMostRounds || (has_settled && by_content < little / 2)) break;
      if (!has_settled) by_content = influence_.update();
    }
    influence_.finish();
    expose();
  }

  void store_in(ModelData& model) const {
    constexpr double kZ90 = 1.644854;  // the normal distribution's 95% quantile
    // In standard errors. Chance reaches further than usual, since each bin of delays has a mass of its own to fit.
    constexpr double kSure = 4;
    const double influenced = credit_.of(kInfluence);
    const double level_error = error_of_influence(sample_, credit_.by_part, credit_.squares);
    model.background =
        background_.result(1 - influenced / (std::reduce(credit_.by_part.begin(), credit_.by_part.end()) + 1));
    influence_.store_in(model, std::min(level_error, 1.0));

    const auto actions = static_cast<double>(facts_.action_count());
    // The error of a share that is near 0 does not shrink with it.
    const double margin = kZ90 * std::max(influenced * level_error, 1.0);
    Summary& summary = model.summary;
    summary["influenced_share"] = format_number(influenced / actions);
    summary["influenced_low"] = format_number(std::max(influenced - margin, credit_.referred) / actions);
    summary["influenced_high"] = format_number(std::min(1.0, (influenced + margin) / actions));
    // A background that is a little off leaves a negligible share to influence, however large the log.
    const bool detects_influence =
        credit_.referred > 0 || (level_error * kSure < 1 && influenced > kNegligibleShare * actions);
    summary["detects_influence"] = std::string(detects_influence ? "t" : "f");
    if (model.features.size() > 0)
      summary["detects_content"] = std::string(detects_influence && influence_.detects_content() ? "t" : "f");
    summary["median_delay"] = format_number(std::round(model.delays.quantile(0.5) / 1e3) / 1e3).append(" seconds");
  }

 private:
  void expose() {
    background_.expose(totals_, expected_);
    influence_.expose(totals_[kInfluence], std::span(expected_).subspan(part_of(kInfluence, 0)));
  }

  void change_levels(const ByPart& changes) {
    background_.change_kernels(changes);
    influence_.change_delays(Span<double>(changes).subspan(part_of(kInfluence, 0)));
    totals_.fill(1e-12 * static_cast<double>(facts_.action_count()));
    for (size_t part = 0; part < kParts; ++part) totals_[part / kLagBins] += changes[part] * expected_[part];
  }

  // The kernels start flat, and a round on the whole log is too dear for finding their rough shapes.
  void balance_on_sample() {
    expose();
    const Vec<uint32_t>& offsets = facts_.log().first.offsets;
    const double weight = static_cast<double>(facts_.action_count()) / static_cast<double>(sampled_.size());
    ByPart credit{};
    Vec<Rate> terms;
    sample_ = {};
    for (const uint32_t entry : sampled_) {
      checkpoint();
      list_terms(static_cast<NodeId>(std::ranges::upper_bound(offsets, entry) - offsets.begin() - 1), entry, terms);
      double total = 1e-300;
      for (const Rate& term : terms) total += term.amount;
      for (auto& [amount, part] : terms) credit[part] += weight * (amount = static_cast<float>(amount / total));
      add_to_sample(terms);
    }
    change_levels(balance_parts(sample_, credit, expected_));
  }

  void add_to_sample(Span<Rate> shares) {
    std::ranges::copy_if(shares, std::back_inserter(sample_.values),
                         [](const Rate& term) { return term.amount > 1e-30F; });
    sample_.close_list();
  }

  // Returns how many of the terms are for neighbours, which come first.
  size_t list_terms(NodeId node, uint32_t entry, Vec<Rate>& terms) const {
    terms.clear();
    influence_.add_terms(node, entry, terms);
    const size_t neighbours = terms.size();
    const Origin origin = facts_.origins[entry];
    if (origin == Origin::kUnknown) {
      for (Rate& term : terms) term.amount *= unreferred_share_;
      background_.add_terms(node, entry, terms);
    } else {
      for (Rate& term : terms) term.amount = origin == Origin::kReferral && &term == terms.data() ? 1 : 0;
    }
    return neighbours;
  }

  // The E-step for one action, whose shares are left in `terms`. `by_part` is scratch space, all 0 before and after.
  void share_out(NodeId node, uint32_t entry, Vec<Rate>& terms, ByPart& by_part, Credit& credit) {
    const size_t neighbours = list_terms(node, entry, terms);
    credit.referred += facts_.origins[entry] == Origin::kReferral ? 1 : 0;
    // The terms come cause by cause, so each cause's sum is a difference of running totals. Adding to an array would
    // make each term wait for the store before it.
    std::array<double, kCauses> sum_after{};
    double total = 0;
    for (const auto [amount, part] : terms) sum_after[part / kLagBins] = total += amount;
    const double inverse = 1 / (total + 1e-300);
    std::array<double, kCauses> by_cause{};
    double before = sum_after[kInfluence];
    by_cause[kInfluence] = before * inverse;
    for (size_t trigger = 0; trigger < kTriggers; ++trigger) {
      const double after = std::max(before, sum_after[trigger]);
      by_cause[trigger] = (after - std::exchange(before, after)) * inverse;
    }
    background_.set_credit(entry, by_cause);
    credit.moved +=
        std::abs(by_cause[kInfluence] - std::exchange(influenced_[entry], static_cast<float>(by_cause[kInfluence])));

    const auto add = [&](uint8_t part, double share) {
      credit.by_part[part] += share;
      credit.squares[part] += share * share;
    };
    for (auto& [amount, part] : std::span(terms).subspan(neighbours)) {
      const double share = amount * inverse;
      amount = static_cast<float>(share);
      add(part, share);
    }
    // Several neighbours may be of one part, whose share is added up before it is squared.
    const std::span<Rate> influences = std::span(terms).first(neighbours);
    for (auto& [amount, part] : influences) by_part[part] += amount = static_cast<float>(amount * inverse);
    for (const Rate& term : influences) add(term.part, std::exchange(by_part[term.part], 0));
    influence_.set_credit(entry, influences);
  }

  void share_credit() {
    const Lists<Action>& first = facts_.log().first;
    Vec<Vec<Rate>> rows(sampled_.size());
    PerWorker<std::pair<Vec<Rate>, ByPart>> buffers;
    credit_ = sum_over_keys<Credit>(facts_.node_count(), [&](NodeId node, Credit& credit) {
      if (first.length(node) == 0) return;
      auto& [terms, by_part] = buffers.local();
      auto next = std::ranges::lower_bound(sampled_, first.begin(node));
      for (uint32_t entry = first.begin(node); entry < first.end(node); ++entry) {
        checkpoint();
        share_out(node, entry, terms, by_part, credit);
        if (next != sampled_.end() && *next == entry) rows[next++ - sampled_.begin()] = terms;
      }
    });
    sample_ = {};
    for (const Vec<Rate>& row : rows) add_to_sample(row);
  }

  const Facts& facts_;
  BackgroundFit background_;  // first, since it needs more memory to start than it keeps
  InfluenceFit influence_;
  Vec<float> influenced_;  // by entry
  Vec<uint32_t> sampled_;  // entries
  Lists<Rate> sample_;
  Credit credit_;
  std::array<double, kCauses> totals_{};  // the actions that each cause is to predict
  ByPart expected_{};
  float unreferred_share_ = 1;  // of the influence; a log that names most causes leaves little to guess
};

}  // namespace

Vec<uint32_t> fit_pooled(ModelData& model, const History& history, Span<float> slack, Span<Communities> communities) {
  Facts facts(model, history, slack);
  Neighbours neighbours = find_neighbours(facts);
  PooledFit fit(facts, neighbours, model.diffusion, communities);
  fit.run();
  fit.store_in(model);
  model.summary["tied_actions"] = std::to_string(neighbours.tied_actions);
  return std::move(neighbours.adoptions);
}

}  // namespace influence
