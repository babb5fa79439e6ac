#include "core/learn/pooled/mixture.h"

#include <Eigen/Cholesky>

namespace influence {
namespace {

// The sample's curvature is only roughly the whole log's.
constexpr double kLargestChange = 4;
constexpr int kSteps = 12;

ByPart credit_at(const Lists<Rate>& sample, const ByPart& levels) {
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

ByPart balance_parts(const Lists<Rate>& sample, const ByPart& credit, const ByPart& expected) {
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

double error_of_influence(const Lists<Rate>& sample, const ByPart& credit, const ByPart& squares) {
  Eigen::MatrixXd information = Eigen::MatrixXd::Zero(kParts, kParts);
  for (uint32_t action = 0; action < sample.count(); ++action) {
    checkpoint();
    for (const Rate& one : sample[action]) {
      for (const Rate& other : sample[action]) information(other.part, one.part) += double{one.amount} * other.amount;
    }
  }
  const Eigen::Map<const Eigen::VectorXd> diagonal(squares.data(), kParts);
  const Eigen::VectorXd scales = (diagonal.array() / (information.diagonal().array() + 1e-100)).sqrt();
  information = scales.asDiagonal() * information * scales.asDiagonal();
  // The logarithm of a level is taken to be known to about 1 beforehand, which bounds the error where parts are alike.
  information.diagonal() = diagonal.array() + 1;
  Eigen::VectorXd influence = Eigen::Map<const Eigen::VectorXd>(credit.data(), kParts);
  influence.head(part_of(kInfluence, 0)).setZero();
  return influence.sum() > 0 ? std::sqrt(influence.dot(information.ldlt().solve(influence))) / influence.sum() : 1;
}

}  // namespace influence
