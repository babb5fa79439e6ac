#include "core/topics/anchors.h"

#include <cmath>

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

// Gram-Schmidt with pivoting: each pick is the row farthest from the span of those before it.
Vec<uint32_t> pick_independent_rows(const Matrix& matrix, size_t count) {
  const size_t size = matrix.rows();
  Vec<float> remaining(size);  // each row's squared distance from the span
  parallel_for(size, [&](size_t row) { remaining[row] = inner_product(matrix[row], matrix[row]); });
  Matrix basis(count, size);
  Vec<float> projections(size);
  Vec<uint32_t> picks;
  for (size_t pick = 0; pick < count; ++pick) {
    checkpoint();
    picks.push_back(std::ranges::max_element(remaining) - remaining.begin());
    remaining[picks.back()] = -HUGE_VALF;
    const std::span<float> axis = basis[pick];
    std::ranges::copy(matrix[picks.back()], axis.begin());
    for (size_t earlier = 0; earlier < pick; ++earlier) {
      add_scaled(axis, basis[earlier], -inner_product(axis, basis[earlier]));
    }
    normalize(axis);
    inner_products(matrix.values, axis, size, projections);
    for (size_t row = 0; row < size; ++row) remaining[row] -= projections[row] * projections[row];
  }
  return picks;
}

}  // namespace

Vec<uint32_t> find_anchors(const Bags& texts, uint32_t terms, uint32_t topics) {
  const Vec<Term> candidates = frequent_terms(texts, terms, std::max(kFewestCandidates, kCandidatesPerTopic * topics));
  Vec<uint32_t> anchors =
      pick_independent_rows(count_company(texts, terms, candidates), std::min<size_t>(topics, candidates.size()));
  for (uint32_t& anchor : anchors) anchor = candidates[anchor].id;
  return anchors;
}

}  // namespace influence
