#include "core/choose/blockers/measure_blockers.h"

#include "core/base/random.h"
#include "core/choose/blockers/piece_sampler.h"

namespace influence {
namespace {

class AllRows {
 public:
  AllRows(const Scenario& scenario, Span<NodeId> sources, Span<NodeId> picks, uint64_t random_seed)
      : scenario_(scenario), sampler_(scenario, sources, random_seed), picks_(picks), sources_(sources.size()) {}

  Measurement measure(double work) {
    constexpr double kFewestBatches = 4, kMostBatches = 32;
    const double wanted = work_per_pair_ == 0 ? 0 : work / work_per_pair_;
    const double batches = std::clamp(std::ceil(wanted), kFewestBatches, kMostBatches);
    const double pairs = std::max(std::ceil(wanted / batches), 1.0);
    Measurement result{Vec<Figure>(picks_.size() + 1)};
    for (double batch = 1; batch <= batches; ++batch) {
      Pieces pieces;
      sampler_.draw(static_cast<size_t>(pairs), pieces);
      result.work += kWorkPerMember * static_cast<double>(pieces.places.size()) + 2 * pairs * sources_;
      // Welford's sums, with the squares kept in `scatter`.
      double total = 0;
      for (size_t row = 0; const double added : values_by_row(pieces)) {
        Figure& figure = result.figures[row++];
        const double deviation = (total += added / (2 * pairs)) - figure.mean;
        figure.mean += deviation / batch;
        figure.scatter += deviation * (total - figure.mean);
      }
    }
    const double unseen = Figure::unseen_for(sampler_.largest_jump() / (2 * pairs * batches));
    const double quantile = student_95(batches - 1);
    for (Figure& figure : result.figures)
      figure = {figure.mean, quantile * std::sqrt(figure.scatter / (batches - 1) / batches), unseen};
    work_per_pair_ = result.work / (pairs * batches);
    return result;
  }

 private:
  // As much as the lanes count for a node and the edge to it.
  static constexpr double kWorkPerMember = 8;

  // By the number of picks, from the last, that must be released before the value is reached.
  Vec<double> values_by_row(const Pieces& pieces) {
    const auto count = static_cast<uint32_t>(picks_.size());
    for (uint32_t rank = 0; rank < count; ++rank) own_rows_[sampler_.place_of(picks_[rank])] = count - rank;
    const Vec<NodeId> nodes = scenario_.values.empty() ? Vec<NodeId>() : sampler_.nodes();
    Vec<double> values(count + 1);
    for (const auto [first, size, weight] : pieces.pieces) {
      // The heap holds just the picks, since any other member is in the row of the first to reach it.
      is_found_.assign(size, 0);
      stack_.assign(1, 0);
      for (uint32_t row = 0; !stack_.empty() || !waiting_.empty();) {
        checkpoint();
        if (stack_.empty()) {
          std::ranges::pop_heap(waiting_, std::greater());
          row = waiting_.back().first;
          stack_.push_back(waiting_.back().second);
          waiting_.pop_back();
        }
        const uint32_t from = first + stack_.back();
        stack_.pop_back();
        if (from != first) values[row] += weight * (nodes.empty() ? 1 : scenario_.value(nodes[pieces.places[from]]));
        for (const uint32_t member : pieces.arcs[from]) {
          if (std::exchange(is_found_[member], 1) != 0) continue;
          if (const uint32_t own = own_rows_[pieces.places[first + member]]; own > row) {
            waiting_.emplace_back(own, member);
            std::ranges::push_heap(waiting_, std::greater());
          } else {
            stack_.push_back(member);
          }
        }
      }
    }
    return values;
  }

  const Scenario& scenario_;
  PieceSampler sampler_;
  Span<NodeId> picks_;
  double sources_, work_per_pair_ = 0;
  ByIndex<uint32_t> own_rows_;  // by place: the first row that does not block it
  Vec<uint8_t> is_found_;
  Vec<uint32_t> stack_;
  Vec<std::pair<uint32_t, uint32_t>> waiting_;
};

}  // namespace

Estimator all_rows_estimator(const Scenario& scenario, Span<NodeId> sources, Span<NodeId> picks, uint64_t random_seed) {
  return {0, [rows = std::make_shared<AllRows>(scenario, sources, picks, random_seed)](double work) {
            return rows->measure(work);
          }};
}

Vec<Estimate> measure_blockers(const Scenario& scenario, Span<NodeId> sources, Span<NodeId> picks,
                               const Precision& precision) {
  if (picks.size() < kMostLanes || scenario.has_deadline())
    return estimate_blocker_ranking(scenario, sources, picks, precision);
  const Estimator rival = all_rows_estimator(scenario, sources, picks, substream(precision.random_seed, 0x726f7773));
  return estimate_blocker_ranking(scenario, sources, picks, precision, {&rival, 1});
}

}  // namespace influence
