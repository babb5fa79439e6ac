#include "core/topics/fit_topics.h"

#include <cmath>
#include <set>

#include "core/evidence/shuffle.h"
#include "core/topics/lda.h"

namespace influence {
namespace {

// Topics are fitted to a sample of a larger corpus.
constexpr uint32_t kMostTexts = 200'000;
constexpr size_t kMostTerms = 10'000'000;

// A term is listed in the topics that have this much of its weight.
constexpr float kLeastShareOfTerm = 0.01F;
constexpr size_t kWordsInName = 3;
constexpr size_t kNameCandidates = 10;

Bags sample_texts(const Corpus& corpus, const TermWeigher& weigher, uint64_t seed) {
  Bags texts;
  Vec<Term> terms;
  for (const ItemId item : shuffle_items(corpus.items, seed)) {
    checkpoint();
    if (texts.count() == kMostTexts || texts.values.size() >= kMostTerms) break;
    weigher.weigh(item, terms);
    if (terms.empty()) continue;
    texts.values.insert(texts.values.end(), terms.begin(), terms.end());
    texts.close_list();
  }
  return texts;
}

// Scales down the texts that are far longer than most, so that none of them gets a topic to itself.
void limit_lengths(Bags& texts) {
  constexpr float kMostTimesMedian = 5;
  Vec<float> lengths(texts.count());
  for (uint32_t text = 0; text < texts.count(); ++text) lengths[text] = total_weight(texts[text]);
  const auto median = lengths.begin() + texts.count() / 2;
  std::ranges::nth_element(lengths, median);
  for (uint32_t text = 0; text < texts.count(); ++text) {
    checkpoint();
    const float scale = std::min(1.0F, kMostTimesMedian * *median / total_weight(texts[text]));
    for (Term& term : texts[text]) term.weight *= scale;
  }
}

uint32_t default_topics(uint32_t texts) { return std::clamp(static_cast<uint32_t>(std::sqrt(texts / 2.0)), 2U, 100U); }

// For each topic, its terms by descending weight; the heaviest topic first. A topic without terms is left out.
Vec<Vec<Term>> list_terms(const TopicTable<float>& weights, Span<float> term_totals) {
  Vec<Vec<Term>> topics(weights.topics());
  for (uint32_t term = 0; term < weights.rows(); ++term) {
    checkpoint();
    if (term_totals[term] < 1 / kTallyUnit) continue;
    const Span<float> row = weights[term];
    const float least = std::min(kLeastShareOfTerm * term_totals[term], std::ranges::max(row));
    for (uint32_t topic = 0; topic < row.size(); ++topic) {
      if (row[topic] >= least) topics[topic].push_back({term, row[topic]});
    }
  }
  std::erase_if(topics, [](const Vec<Term>& terms) { return terms.empty(); });
  Vec<Term> order;
  for (uint32_t topic = 0; topic < topics.size(); ++topic) order.push_back({topic, total_weight(topics[topic])});
  sort_cancellably(order, is_heavier);
  Vec<Vec<Term>> sorted(topics.size());
  parallel_for(sorted.size(), [&](size_t rank) {
    sorted[rank] = std::move(topics[order[rank].id]);
    sort_cancellably(sorted[rank], is_heavier);
  });
  return sorted;
}

// Of a topic's top words, those that other topics use least make its name. A name that is taken gets a number.
class Namer {
 public:
  const std::string& name(Bag terms, Span<float> term_totals, Span<std::string_view> spellings) {
    Vec<Term> telling;
    for (const auto& [id, weight] : terms.first(std::min(kNameCandidates, terms.size()))) {
      telling.push_back({id, weight * std::sqrt(weight / term_totals[id])});
    }
    keep_heaviest(telling, kWordsInName);
    std::string words;
    for (const Term& term : telling) words.append(words.empty() ? "" : " ").append(spellings[term.id]);
    std::string name = words;
    for (int number = 2; taken_.contains(name); ++number) name = words + " " + std::to_string(number);
    return *taken_.insert(name).first;
  }

 private:
  std::set<std::string> taken_;
};

}  // namespace

void fit_topics(const Corpus& corpus, const Weighting& weighting, const TopicOptions& options,
                const std::function<void(const TopicWord&)>& visit) {
  const Vocabulary vocabulary = choose_vocabulary(corpus, options.with_idf);
  Bags texts = sample_texts(corpus, TermWeigher(corpus, vocabulary, weighting), options.random_seed);
  if (texts.count() == 0) return;
  limit_lengths(texts);
  const TopicTable<float> weights = fit_lda(
      texts, vocabulary.stems.size(), options.topics.value_or(default_topics(texts.count())), options.random_seed);

  Vec<float> term_totals(weights.rows());
  Vec<std::string_view> spellings(weights.rows());
  for (uint32_t term = 0; term < weights.rows(); ++term) {
    checkpoint();
    term_totals[term] = std::accumulate(weights[term].begin(), weights[term].end(), 0.0F);
    if (const auto stem = corpus.stems.find(vocabulary.stems[term])) spellings[term] = corpus.spelling(*stem);
  }
  Namer namer;
  for (const Vec<Term>& terms : list_terms(weights, term_totals)) {
    const std::string& name = namer.name(terms, term_totals, spellings);
    const double total = total_weight(terms);
    uint32_t rank = 0;
    for (const auto& [term, weight] : terms) {
      visit({name, ++rank, spellings[term], weight / total, vocabulary.stems[term].text, weight,
             options.with_idf ? std::optional(vocabulary.idf[term]) : std::nullopt});
    }
  }
}

}  // namespace influence
