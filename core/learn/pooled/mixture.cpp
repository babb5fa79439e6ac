#include "core/learn/pooled/mixture.h"

namespace influence {
namespace {

// The sample's curvature is only roughly the whole log's.
constexpr double kLargestChange = 4;
constexpr int kSteps = 12;

ByPart credit_at(const Lists<Term>& sample, const ByPart& levels) {
  ByPart per_level{};
  for (uint32_t action = 0; action < sample.count(); ++action) {
    checkpoint();
    double total = std::numeric_limits<float>::min();
    for (const auto [share, part] : sample[action]) total += share * levels[part];
    const double inverse = 1 / total;
    for (const auto [share, part] : sample[action]) per_level[part] += share * inverse;
  }
  return per_level;
}

}  // namespace

ByPart balance_parts(const Lists<Term>& sample, const ByPart& credit, const ByPart& expected) {
  ByPart levels;
  levels.fill(1);
  const ByPart first = credit_at(sample, levels);
  ByPart whole{};
  for (size_t part = 0; part < kParts; ++part) whole[part] = expected[part] > 0 ? credit[part] / expected[part] : 0;
  ByPart now = first;
  for (int step = 0; step < kSteps; ++step) {
    if (step > 0) now = credit_at(sample, levels);
    for (size_t part = 0; part < kParts; ++part) {
      // A part that the sample hardly shows takes the one step that the whole log gives it.
      const bool is_shown = first[part] >= std::min(1.0, credit[part] / 2) && first[part] > 0;
      const double ratio = is_shown ? whole[part] * now[part] / first[part] : whole[part] / levels[part];
      const double stride = step == 0 || step + 1 == kSteps ? 1 : kOverRelaxation;
      levels[part] =
          std::clamp(levels[part] * std::pow(ratio, stride), 1 / kLargestChange / kLargestChange, kLargestChange);
    }
  }
  return levels;
}

}  // namespace influence
