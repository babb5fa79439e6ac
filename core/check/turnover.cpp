#include "core/check/turnover.h"

#include "core/base/parallel.h"

namespace influence {

Turnover::Turnover(const Model& model) : background_(model.background), joined_(background_.period_starts.size()) {
  const double last_period = Calendar{background_.period_starts}.periods() - 1;
  for (size_t level = 0; level < kCommunityLevels; ++level)
    communities_[level].resize(background_.community_shares[level].size());
  for (NodeId node = 0; node < model.nodes.size(); ++node) {
    checkpoint();
    const Stay& stay = background_.stays[node];
    const double activity = background_.activity[node];
    const bool is_silent = stay.last == 0;
    const auto add_to = [&](Members& members) {
      members.present += activity * stay.is_there;
      members.silent += is_silent ? activity : 0;
    };
    add_to(everybody_);
    for (size_t level = 0; level < kCommunityLevels; ++level)
      add_to(communities_[level][background_.communities[level][node]]);
    silent_nodes_ += is_silent ? 1 : 0;
    const double joining = is_silent ? 0 : 1 - stay.was_there;
    Joined& joined = joined_[static_cast<size_t>(std::min<double>(stay.first, last_period))];
    joined.nodes += joining;
    joined.activity += joining * activity * stay.is_there;
  }
  for (size_t period = joined_.size() - 1; period-- > 0;) {
    joined_[period].nodes += joined_[period + 1].nodes;
    joined_[period].activity += joined_[period + 1].activity;
  }
}

Turnover::Phase Turnover::phase_at(double time) const {
  const Calendar calendar{background_.period_starts};
  const double since = 2 * calendar.starts.back() - time;
  const uint32_t period = calendar.period_of(since);
  const double part = calendar.position(since) - period;
  const double newcomers = std::lerp(joined_[period].nodes, joined_[period + 1].nodes, part);
  const double passed = std::lerp(joined_[period].activity, joined_[period + 1].activity, part);
  const double kept = std::max(1 - passed / (everybody_.present + kTiny), 0.0);
  const double woken = everybody_.silent > 0 ? passed / everybody_.silent : 0;
  const double known = silent_nodes_ / std::max({newcomers, silent_nodes_, 1.0});
  return {static_cast<float>(kept), static_cast<float>(known * woken), static_cast<float>(1 - known * (1 - kept))};
}

Shares Turnover::shares_in(const Phase& phase, NodeId node, bool is_there) const {
  const Stay& stay = background_.stays[node];
  const double own = (is_there ? 1 : double{phase.kept} * stay.is_there) + (stay.last == 0 ? phase.woken : 0);

  Shares shares;
  shares.fill(own / (everybody_.present + kTiny));
  for (size_t level = 0; level < kCommunityLevels; ++level) {
    const Members& members = communities_[level][background_.communities[level][node]];
    const double present = members.present * phase.kept_in_groups + members.silent * phase.woken;
    shares[kCoarseCommunity + level] = own / (present + kTiny);
  }
  return shares;
}

}  // namespace influence
