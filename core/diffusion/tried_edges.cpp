#include "core/diffusion/tried_edges.h"

#include "core/base/build_lists.h"
#include "core/base/random.h"

namespace influence {

Vec<TriedEdge> sample_tried_edges(const Proposals& proposals, bool is_threshold, Span<Visit> visits, double count,
                                  uint64_t random_seed) {
  constexpr uint32_t kAhead = 16;
  Vec<double> promises(visits.size());
  const auto total = sum_over_keys<double>(static_cast<uint32_t>(visits.size()), [&](uint32_t visit, double& sum) {
    if (visit + kAhead < visits.size()) proposals.prefetch_row(visits[visit + kAhead].node);
    sum += promises[visit] = visits[visit].weight * proposals.row(visits[visit].node).promise;
  });
  const double spacing = total / count;

  // Most rows promise too little to be worth reading, so they are sampled first.
  Vec<uint32_t> chosen;
  Random row_random(random_seed);
  for (uint32_t visit = 0; visit < visits.size(); ++visit) {
    if (spacing * row_random.uniform() < promises[visit]) chosen.push_back(visit);
  }
  const auto take_edges = [&](uint32_t place, Vec<TriedEdge>& taken) {
    if (place + kAhead < chosen.size()) {
      proposals.prefetch_row(visits[chosen[place + kAhead]].node);
      proposals.prefetch_position(proposals.row(visits[chosen[place + kAhead / 2]].node).begin);
    }
    const auto [source, chance] = visits[chosen[place]];
    const double row_share = std::min(promises[chosen[place]] / spacing, 1.0);
    const Proposals::Row& row = proposals.row(source);
    double gap = to_unit(substream(random_seed, place));
    for (uint32_t position = row.begin; position < row.end; ++position) {
      const auto [target, edge] = proposals.edge(position);
      // Under LT a width has the potential in it. Under IC it is a hazard, which may be above 1.
      const double width = proposals.end(position) - proposals.start(row, position);
      const double promise = is_threshold ? width : std::min(width, 1.0) * proposals.potential(target);
      const double share = std::min(chance * promise / (row_share * spacing), 1.0);
      if ((gap -= share) >= 0) continue;
      gap += 1;
      taken.push_back({target, edge, chance, static_cast<float>(chance / (row_share * share))});
    }
  };
  return build_lists<TriedEdge>(static_cast<uint32_t>(chosen.size()), take_edges).values;
}

}  // namespace influence
