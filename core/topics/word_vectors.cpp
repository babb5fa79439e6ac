#include "core/topics/word_vectors.h"

#include "core/topics/corpus.h"

namespace influence {
namespace {

constexpr float kFixedPoint = 1 << 24;
constexpr size_t kSuggestibleTerms = 10'000;
constexpr size_t kSuggestions = 3;
constexpr float kLeastCosine = 0.5F;
// Multiplications in one task: a few milliseconds.
constexpr size_t kTaskWork = size_t{1} << 27;

}  // namespace

void WordVectors::add(std::string_view stem, Span<float> vector) {
  const uint32_t number = stems_.add(word_id(stem));
  if (number == sums_.size()) sums_.emplace_back(vector.size());
  Vec<float> direction(vector.begin(), vector.end());
  normalize(direction);
  for (size_t axis = 0; axis < direction.size(); ++axis) {
    sums_[number][axis] += static_cast<int64_t>(direction[axis] * kFixedPoint);
  }
}

// The unit vectors of the `limit` most frequent entries of `dictionary` that have one. No frequencies: all are equal.
WordVectors::Directions WordVectors::directions(const IdDictionary& dictionary, Span<float> frequency,
                                                size_t limit) const {
  Vec<Term> found;
  Vec<uint32_t> arrival(dictionary.size());
  for (uint32_t stem = 0; stem < stems_.size(); ++stem) {
    checkpoint();
    const std::optional<uint32_t> id = dictionary.find(stems_[stem]);
    if (!id) continue;
    found.push_back({*id, frequency.empty() ? 0 : frequency[*id]});
    arrival[*id] = stem;
  }
  keep_heaviest(found, limit);
  Directions result{{}, Matrix(found.size(), sums_.front().size())};
  for (const Term& term : found) {
    checkpoint();
    const std::span<float> row = result.rows[result.ids.size()];
    std::ranges::copy(sums_[arrival[term.id]], row.begin());
    normalize(row);
    result.ids.push_back(term.id);
  }
  return result;
}

Bags WordVectors::similar_terms(const IdDictionary& stems, const IdDictionary& terms, Span<float> frequency) const {
  report_progress("finding similar words");
  const Directions from = directions(stems, {}, stems.size());
  const Directions to = directions(terms, frequency, kSuggestibleTerms);
  Vec<Vec<Term>> closest(stems.size());
  const size_t grain = std::clamp<size_t>(kTaskWork / (to.rows.values.size() + 1), 1, 64);
  parallel_ranges(to.ids.empty() ? 0 : from.ids.size(), grain, [&](size_t begin, size_t end) {
    Matrix cosines(end - begin, to.ids.size());
    inner_products(from.rows.rows(begin, end), to.rows.values, to.rows.columns, cosines.values);
    Vec<Term> close;
    for (size_t row = begin; row < end; ++row) {
      const std::optional<uint32_t> itself = terms.find(stems[from.ids[row]]);
      close.clear();
      for (size_t column = 0; column < to.ids.size(); ++column) {
        const float cosine = cosines[row - begin][column];
        if (cosine >= kLeastCosine && to.ids[column] != itself) close.push_back({to.ids[column], cosine});
      }
      Vec<Term>& kept = closest[from.ids[row]];
      kept.resize(std::min(kSuggestions, close.size()));
      std::ranges::partial_sort_copy(close, kept, is_heavier);
    }
  });
  return group_by_key<Term>(stems.size(), [&](const auto& add) {
    for (uint32_t stem = 0; stem < stems.size(); ++stem) {
      for (const Term& term : closest[stem]) add(stem, term);
    }
  });
}

}  // namespace influence
