#include "core/check/concurrent_auc.h"

#include "core/base/sort.h"

namespace influence {
namespace {

// Of the pairs of a landmark whose node acted later and one whose node did not.
struct PairCount {
  double all = 0;
  double won = 0;

  void add(Vec<std::pair<double, bool>>& scored) {
    sort_cancellably(scored);
    double acted = 0;
    double below = 0;
    for (size_t next = 0; next < scored.size();) {
      std::array<double, 2> tied{};
      for (const double score = scored[next].first; next < scored.size() && scored[next].first == score; ++next) {
        ++tied[scored[next].second ? 1 : 0];
      }
      won += tied[1] * (below + tied[0] / 2);
      below += tied[0];
      acted += tied[1];
    }
    all += acted * below;
  }
};

}  // namespace

std::optional<double> concurrent_auc(Span<Landmark> landmarks, const std::function<double(const Landmark&)>& score_of,
                                     size_t most_slices) {
  constexpr size_t kSmallestSlice = 20;
  const size_t slice = std::max(kSmallestSlice, (landmarks.size() + most_slices - 1) / most_slices);
  PairCount pairs;
  Vec<std::pair<double, bool>> scored;
  for (size_t place = 0; place < landmarks.size(); ++place) {
    checkpoint();
    scored.emplace_back(score_of(landmarks[place]), landmarks[place].acts_later);
    const bool is_last = place + 1 == landmarks.size();
    if (is_last || (scored.size() >= slice && landmarks[place + 1].time > landmarks[place].time)) {
      pairs.add(scored);
      scored.clear();
    }
  }
  return pairs.all == 0 ? std::nullopt : std::optional(pairs.won / pairs.all);
}

}  // namespace influence
