// From counts of stems to the weighted terms that LDA sees.
#pragma once

#include "core/topics/corpus.h"
#include "core/topics/word_vectors.h"

namespace influence {

// A longer text is scaled down to this many words, and keeps this many terms, which bounds the work on it.
inline constexpr uint32_t kLongestText = 1000;

// The stems that topics are made of. A term is a position in it.
struct Vocabulary {
  IdDictionary stems;
  Vec<float> frequency;  // on any scale
  Vec<float> idf;        // empty without TF-IDF
};

// The stems that occur in enough texts to say something about topics.
Vocabulary choose_vocabulary(const Corpus& corpus, bool with_idf);

struct Weighting {
  uint32_t top_terms = kLongestText;
  WordVectors vectors;
};

class TermWeigher {
 public:
  TermWeigher(const Corpus& corpus, const Vocabulary& vocabulary, const Weighting& weighting);

  // Replaces `terms` by those of the item, which depend on no other item.
  void weigh(ItemId item, Vec<Term>& terms) const;

 private:
  static constexpr uint32_t kNoTerm = UINT32_MAX;

  void enrich(Bag stems, Vec<Term>& terms) const;

  const Corpus& corpus_;
  Span<float> idf_;
  uint32_t top_terms_;
  Vec<uint32_t> term_of_stem_;
  Bags similar_;  // by stem; no lists without word vectors
};

}  // namespace influence
