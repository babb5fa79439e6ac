#include "core/topics/anchors.h"

#include <cmath>

#include "core/base/random.h"
#include "core/topics/matrix.h"

namespace influence {
namespace {

constexpr size_t kFewestCandidates = 2000;
constexpr size_t kCandidatesPerTopic = 3;
constexpr size_t kMostPairs = 100'000'000;

Vec<Term> frequent_terms(const Bags& texts, uint32_t terms, size_t count) {
  Vec<Term> totals(terms);
  for (const Term& term : texts.values) {
    checkpoint();
    totals[term.id] = {term.id, totals[term.id].weight + term.weight};
  }
  std::erase_if(totals, [](const Term& term) { return term.weight == 0; });
  keep_heaviest(totals, count);
  return totals;
}

// How often two candidates share a text, over the square roots of their frequencies: chance then moves each entry
// about as much.
Matrix count_company(const Bags& texts, uint32_t terms, Bag candidates) {
  constexpr uint32_t kNone = UINT32_MAX;
  Vec<uint32_t> place(terms, kNone);
  for (uint32_t index = 0; index < candidates.size(); ++index) place[candidates[index].id] = index;
  Matrix company(candidates.size(), candidates.size());
  Vec<Term> present;
  for (size_t text = 0, pairs = 0; text < texts.count() && pairs < kMostPairs; ++text) {
    checkpoint();
    const float length = total_weight(texts[text]);
    present.clear();
    for (const auto& [id, weight] : texts[text]) {
      if (place[id] == kNone) continue;
      const float frequency = candidates[place[id]].weight;
      present.push_back({place[id], weight / std::sqrt(frequency * length)});
      // An occurrence is no company for itself.
      company[place[id]][place[id]] -= weight * std::min(weight, 1.0F) / (frequency * length);
    }
    for (const Term& left : present) {
      const std::span<float> row = company[left.id];
      for (const Term& right : present) row[right.id] += left.weight * right.weight;
    }
    pairs += present.size() * present.size();
  }
  return company;
}

// Each row's coordinates along the leading eigenvectors of a symmetric matrix, by subspace iteration. That drops most
// of the noise, and puts rare topics on the same scale as common ones.
Matrix leading_coordinates(const Matrix& symmetric, size_t dimensions, uint64_t seed) {
  constexpr int kIterations = 6;
  constexpr size_t kRowsAtOnce = 32;
  const size_t size = symmetric.rows();
  Matrix basis(dimensions, size);
  Matrix coordinates(size, dimensions);
  Random random(seed);
  std::ranges::generate(basis.values, [&] { return static_cast<float>(random.uniform() - 0.5); });
  for (int iteration = 1; iteration <= kIterations; ++iteration) {
    parallel_ranges(size, 128, [&](size_t begin, size_t end) {
      inner_products(symmetric.rows(begin, end), basis.values, size,
                     {coordinates[begin].data(), (end - begin) * dimensions});
    });
    transpose(coordinates, basis);
    if (iteration % 2 != 0) continue;
    for (size_t row = 0; row < dimensions; row += kRowsAtOnce) {
      checkpoint();
      orthonormalize(basis, row, std::min(row + kRowsAtOnce, dimensions));
    }
  }
  transpose(basis, coordinates);
  return coordinates;
}

// Each pick is the row farthest from the span of those before it. Eigen's pivoted QR picks the same, but in one step
// that cannot be cancelled.
Vec<uint32_t> pick_independent_rows(const Matrix& matrix) {
  const size_t dimensions = matrix.columns;
  Vec<float> remaining(matrix.rows());  // each row's squared distance from the span
  for (size_t row = 0; row < remaining.size(); ++row) remaining[row] = inner_product(matrix[row], matrix[row]);
  Matrix basis(dimensions, dimensions);
  Vec<float> projections(matrix.rows());
  Vec<uint32_t> picks;
  for (size_t pick = 0; pick < dimensions; ++pick) {
    checkpoint();
    picks.push_back(std::ranges::max_element(remaining) - remaining.begin());
    remaining[picks.back()] = -HUGE_VALF;
    std::ranges::copy(matrix[picks.back()], basis[pick].begin());
    orthonormalize(basis, pick, pick + 1);
    inner_products(matrix.values, basis[pick], dimensions, projections);
    for (size_t row = 0; row < remaining.size(); ++row) remaining[row] -= projections[row] * projections[row];
  }
  return picks;
}

}  // namespace

Vec<uint32_t> find_anchors(const Bags& texts, uint32_t terms, uint32_t topics, uint64_t seed) {
  const Vec<Term> candidates = frequent_terms(texts, terms, std::max(kFewestCandidates, kCandidatesPerTopic * topics));
  const size_t count = std::min<size_t>(topics, candidates.size());
  Vec<uint32_t> anchors =
      pick_independent_rows(leading_coordinates(count_company(texts, terms, candidates), count, seed));
  for (uint32_t& anchor : anchors) anchor = candidates[anchor].id;
  return anchors;
}

}  // namespace influence
