#include "core/estimate/forward_estimator.h"

namespace influence {

ForwardEstimator::ForwardEstimator(const Scenario& scenario, Span<Launch> launches, Comparison comparison,
                                   std::function<Guide(size_t)> guide_for, uint64_t random_seed)
    : scenario_(scenario),
      launches_(launches),
      comparison_(comparison),
      guide_for_(std::move(guide_for)),
      random_(random_seed),
      per_group_(comparison == Comparison::kAlone ? 1 : kMostLanes - has_reference()),
      tunings_(std::max<size_t>(1, (launches.size() - has_reference() + per_group_ - 1) / per_group_)) {}

double ForwardEstimator::least_work() const {
  if (scenario_.is_threshold()) return 0;
  return LaneSampler::least_work() * static_cast<double>(tunings_.size() * launches_.back().seeds.size());
}

// A lone group keeps what it has learned about the nodes.
LaneSampler& ForwardEstimator::sampler_for(size_t group, size_t first, size_t end) {
  if (sampler_ && tunings_.size() == 1) return *sampler_;
  Vec<Launch> lanes;
  if (has_reference()) lanes.push_back(launches_[comparison_ == Comparison::kAgainstFirst ? 0 : first - 1]);
  for (size_t launch = first; launch < end; ++launch) lanes.push_back(launches_[launch]);
  sampler_.reset();
  if (group > 0 && tunings_[group].work_per_draw == 0 && comparison_ == Comparison::kAgainstFirst) {
    tunings_[group] = tunings_[group - 1];
  }
  return sampler_.emplace(scenario_, lanes, guide_for_(first));
}

Measurement ForwardEstimator::measure(double work) {
  const auto groups = static_cast<double>(tunings_.size());
  Measurement result;
  for (size_t group = 0; group < tunings_.size(); ++group) {
    const size_t first = has_reference() + group * per_group_;
    const size_t end = std::min(first + per_group_, launches_.size());
    const Samples samples = sampler_for(group, first, end).sample(work / groups, tunings_[group], random_());
    result.work += samples.work;

    const size_t minus = !has_reference() || (group == 0 && comparison_ == Comparison::kChain) ? Samples::kNothing : 0;
    if (group == 0 && has_reference())
      result.figures.push_back(comparison_ == Comparison::kChainGains ? Figure() : samples.figure(0));
    const Figure before =
        group == 0 || !has_reference() || comparison_ == Comparison::kAgainstFirst ? Figure() : result.figures.back();
    for (size_t launch = first; launch < end; ++launch) {
      result.figures.push_back(before + samples.figure(launch - first + has_reference(), minus));
    }
  }
  return result;
}

}  // namespace influence
