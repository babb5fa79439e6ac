// A user's word vectors, and the similar terms that they suggest.
#pragma once

#include "core/graph/id_collector.h"
#include "core/topics/bags.h"
#include "core/topics/matrix.h"

namespace influence {

class WordVectors {
 public:
  // A stem points in the mean direction of its words. Every vector has the same length, and finite values.
  void add(std::string_view stem, Span<float> vector);
  bool empty() const { return sums_.empty(); }

  // For each of `stems`, the few other `terms` whose vectors are closest, weighted by their cosine. Only the terms with
  // the highest `frequency` are suggested.
  Bags similar_terms(const IdDictionary& stems, const IdDictionary& terms, Span<float> frequency) const;

 private:
  struct Directions {
    Vec<uint32_t> ids;
    Matrix rows;
  };
  Directions directions(const IdDictionary& dictionary, Span<float> frequency, size_t limit) const;

  IdCollector stems_;
  Vec<Vec<int64_t>> sums_;  // in fixed point, so that the order of the rows does not matter
};

}  // namespace influence
