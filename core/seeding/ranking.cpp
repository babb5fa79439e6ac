// Two estimators serve. Reverse-reachable sets have a bounded variance, so they are the first choice, but need many
// draws if the seeds reach a small share of the graph. Cascades then do better. Pilots choose the estimator and fix the
// number of draws, and are thrown away, because stopping when the error looks small would be biased.
#include "core/seeding/ranking.h"

#include "core/base/intervals.h"
#include "core/seeding/prefix_estimator.h"

namespace influence {
namespace {

constexpr double kSmallestError = 0.01;
constexpr double kFirstCount = 8;
constexpr double kMaxPilotWork = 4e6;

class Measurer {
 public:
  Measurer(SetSampler& sampler, const RankingRequest& request)
      : sampler_(sampler), request_(request), estimator_(sampler, request) {
    own_values_.push_back(request.counts_given ? sampler.value(request.given) : 0);
    for (const NodeId node : request.picks)
      own_values_.push_back(own_values_.back() + value_of(sampler.values(), node));
  }

  Ranking run() {
    Method method = &PrefixEstimator::draw_sets;
    PrefixDraws draws = pilot(method, true);
    // Cascades need a table of all the edges first.
    if (needed_work(draws) > std::max(pilot_work(), 3.0 * sampler_.weighted().graph().edge_count())) {
      PrefixDraws cascades = pilot(&PrefixEstimator::draw_cascades, false);
      if (needed_work(cascades) < needed_work(draws)) {
        method = &PrefixEstimator::draw_cascades;
        draws = std::move(cascades);
      }
    }
    // A pilot rarely asks for too few. Then the result is the next pilot.
    for (double work_left = request_.work_cap;;) {
      const double affordable = std::max(work_left / draws.work_per_draw(), kFirstCount);
      draws = (estimator_.*method)(std::min(needed_count(draws), affordable), draws);
      work_left -= draws.work;
      Ranking ranking = to_ranking(draws);
      if (!ranking.capped || work_left < draws.work) return ranking;
    }
  }

 private:
  using Method = PrefixDraws (PrefixEstimator::*)(double count, const PrefixDraws& before);

  double pilot_work() const { return std::min(kMaxPilotWork, request_.work_cap / 8); }
  double beyond_seeds(const PrefixDraws& draws) const {
    return std::max(std::reduce(draws.gains.begin(), draws.gains.end()) - own_values_.back(), 0.0);
  }
  double allowed_error(const PrefixDraws& draws) const {
    return std::max(request_.tolerance * beyond_seeds(draws), kSmallestError);
  }

  // With a margin for the pilot's own error, and never fewer than the pilot's draws.
  double needed_count(const PrefixDraws& pilot) const {
    const double error = kZ95 * std::sqrt(pilot.variances.back());
    const double excess = error / allowed_error(pilot);
    const double margin = 1.1 + 1.5 * std::min(1.0, error / (beyond_seeds(pilot) + kSmallestError));
    return std::max(pilot.count * std::max(1.0, excess * excess * margin), pilot.least_count);
  }
  double needed_work(const PrefixDraws& pilot) const { return needed_count(pilot) * pilot.work_per_draw(); }

  // A pilot of cascades never ends early, so as to see rare large ones.
  PrefixDraws pilot(Method method, bool may_end_early) {
    PrefixDraws draws = (estimator_.*method)(kFirstCount, {});
    while (2 * draws.work < pilot_work() && draws.work > 0) {
      const double count = std::min(pilot_work() / draws.work_per_draw(), 8 * draws.count);
      const double enough = needed_count(draws) / 16;
      if (may_end_early && draws.count >= enough) break;
      draws = (estimator_.*method)(may_end_early ? std::min(count, 2 * enough) : count, draws);
    }
    return draws;
  }

  Ranking to_ranking(const PrefixDraws& draws) const {
    Ranking ranking;
    double spread = 0;
    for (size_t rank = 0; rank < draws.gains.size(); ++rank) {
      spread += draws.gains[rank];
      const double error =
          std::max(kZ95 * std::sqrt(draws.variances[rank]), draws.unseen * (spread - own_values_[rank]));
      ranking.rows.push_back({draws.gains[rank], spread, error});
    }
    ranking.capped = ranking.rows.back().error > allowed_error(draws);
    return ranking;
  }

  SetSampler& sampler_;
  const RankingRequest& request_;
  PrefixEstimator estimator_;
  Vec<double> own_values_;  // by rank: of the seeds so far
};

}  // namespace

Ranking measure_ranking(SetSampler& sampler, const RankingRequest& request) {
  report_progress("measuring the spread of the seeds");
  return Measurer(sampler, request).run();
}

}  // namespace influence
