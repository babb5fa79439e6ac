#include "core/topics/weighting.h"

#include <cmath>

namespace influence {
namespace {

constexpr size_t kLargestVocabulary = 50'000;
constexpr size_t kLongestShortText = 30;
// Three suggestions together weigh no more than the word that made them.
constexpr float kSuggestionWeight = 1.0F / 3;

uint32_t fewest_texts(uint32_t texts) { return texts < 20 ? 1 : std::clamp(texts / 1000, 2U, 5U); }

}  // namespace

Vocabulary choose_vocabulary(const Corpus& corpus, bool with_idf) {
  const uint32_t texts = corpus.items.size();
  Vec<uint32_t> texts_with(corpus.stems.size());
  for (ItemId item = 0; item < texts; ++item) {
    checkpoint();
    for (const Term& stem : corpus.counts[item]) ++texts_with[stem.id];
  }
  Vec<Term> chosen;
  for (uint32_t stem = 0; stem < texts_with.size(); ++stem) {
    if (texts_with[stem] >= fewest_texts(texts)) chosen.push_back({stem, static_cast<float>(texts_with[stem])});
  }
  keep_heaviest(chosen, kLargestVocabulary);
  sort_cancellably(chosen);

  Vocabulary vocabulary;
  IdAppender stems;
  for (const auto& [stem, frequency] : chosen) {
    stems.append(corpus.stems[stem]);
    vocabulary.frequency.push_back(frequency);
    if (with_idf) vocabulary.idf.push_back(static_cast<float>(std::log((texts + 1.0) / frequency)));
  }
  vocabulary.stems = std::move(stems).finish();
  return vocabulary;
}

TermWeigher::TermWeigher(const Corpus& corpus, const Vocabulary& vocabulary, const Weighting& weighting)
    : corpus_(corpus),
      idf_(vocabulary.idf),
      top_terms_(weighting.top_terms),
      term_of_stem_(corpus.stems.size(), kNoTerm) {
  for (uint32_t term = 0; term < vocabulary.stems.size(); ++term) {
    checkpoint();
    if (const auto stem = corpus.stems.find(vocabulary.stems[term])) term_of_stem_[*stem] = term;
  }
  if (!weighting.vectors.empty()) {
    similar_ = weighting.vectors.similar_terms(corpus.stems, vocabulary.stems, vocabulary.frequency);
  }
}

// A term that the text lacks gets the weight of its best suggestion.
void TermWeigher::enrich(Bag stems, Vec<Term>& terms) const {
  const auto own_terms = std::ssize(terms);
  for (const Term& stem : stems) {
    for (const auto& [id, cosine] : similar_[stem.id]) {
      const float weight = kSuggestionWeight * cosine * stem.weight;
      const auto found = std::ranges::find(terms, id, &Term::id);
      if (found == terms.end()) {
        terms.push_back({id, weight});
      } else if (found - terms.begin() >= own_terms) {
        found->weight = std::max(found->weight, weight);
      }
    }
  }
}

void TermWeigher::weigh(ItemId item, Vec<Term>& terms) const {
  const Bag stems = corpus_.counts[item];
  terms.clear();
  for (const Term& stem : stems) {
    if (term_of_stem_[stem.id] != kNoTerm) terms.push_back({term_of_stem_[stem.id], stem.weight});
  }
  if (similar_.count() > 0 && stems.size() <= kLongestShortText) enrich(stems, terms);
  // Weighting moves weight between terms but keeps the total, which is what LDA sets against its prior.
  const float length = std::min<float>(total_weight(terms), kLongestText);
  if (!idf_.empty()) {
    for (Term& term : terms) term.weight *= idf_[term.id];
  }
  if (terms.size() > top_terms_) keep_heaviest(terms, top_terms_);
  const float scale = length / total_weight(terms);
  for (Term& term : terms) term.weight *= scale;
}

}  // namespace influence
