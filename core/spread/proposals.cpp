#include "core/spread/proposals.h"

#include "core/model/weights.h"
#include "core/spread/potential.h"

namespace influence {
namespace {

Vec<double> full_match(const Model& model) {
  const auto& weights = model.derived<Weights>();
  Vec<double> match(model.graph.node_count());
  for (NodeId node = 0; node < match.size(); ++node) {
    checkpoint();
    if (!weights.responds(node)) continue;
    for (const FeatureId feature : model.interests[node]) match[node] += model.strength[feature];
  }
  return match;
}

}  // namespace

Proposals::Proposals(const Model& model, Span<double> values)
    : Proposals(model, values, Vec<double>(model.graph.node_count()), full_match(model)) {}

Proposals::Proposals(const Model& model, Span<double> values, Span<double> low, Span<double> high)
    : out_edges_(model.derived<OutEdges>()) {
  model.derived<Weights>();
  Vec<float> least;
  parallel_for(std::ranges::equal(low, high) ? 1 : 2, [&](size_t end) {
    (end == 0 ? potential_ : least) = rough_potential(model, end == 0 ? high : low, values);
  });
  // The geometric mean is off by the same factor at both ends of the range.
  for (size_t node = 0; node < least.size(); ++node) potential_[node] = std::sqrt(potential_[node] * least[node]);

  for (const float potential : potential_) peak_potential_ = std::max(peak_potential_, potential);

  const Vec<double> bounds = edge_weights<double>(model, low, high);
  const bool is_threshold = model.diffusion == Diffusion::kLinearThreshold;
  rows_.resize(out_edges_.count());
  ends_.resize(bounds.size());
  guides_.resize(bounds.size());
  parallel_ranges(rows_.size(), 4096, [&](size_t first, size_t last) {
    for (auto node = static_cast<NodeId>(first); node < last; ++node) lay_out(node, bounds, is_threshold);
  });
}

void Proposals::lay_out(NodeId node, Span<double> bounds, bool is_threshold) {
  // Anything shorter would overflow the cells' scale, and no sample could hit it.
  constexpr double kShortest = 1e-280;
  Row row{out_edges_.begin(node), out_edges_.end(node), 0, 0, 0, std::numeric_limits<float>::max(), 0};
  for (uint32_t position = row.begin; position < row.end; ++position) {
    const auto [target, id] = edge(position);
    const double width = is_threshold ? bounds[id] * potential_[target] : hazard(bounds[id]);
    ends_[position] = row.length += width;
    if (width == 0) continue;
    row.usual_catch += bounds[id] * potential_[target];
    row.narrowest = std::min(row.narrowest, static_cast<float>(width));
    row.peak_potential = std::max(row.peak_potential, potential_[target]);
  }
  if (row.length < kShortest) return;
  row.cells_per_length = (row.end - row.begin) / row.length;
  // Without a branch on the widths: mark the cell where each edge ends, then carry the marks leftwards.
  const std::span guides = std::span(guides_).subspan(row.begin, row.end - row.begin);
  std::ranges::fill(guides, row.end - 1);
  for (uint32_t position = row.end; position-- > row.begin;) guides[row.cell(ends_[position])] = position;
  for (size_t cell = guides.size() - 1; cell > 0; --cell) guides[cell - 1] = std::min(guides[cell - 1], guides[cell]);
  rows_[node] = row;
}

}  // namespace influence
