#include "extension/text/text_sources.h"

#include <cmath>

#include "extension/input/row_source.h"
#include "extension/text/words.h"

namespace influence::pg {
namespace {

constexpr size_t kMostDimensions = 4096;

void check_vector(std::string_view word, Span<float> vector, size_t dimensions) {
  const auto fail = [&](const std::string& problem) {
    throw Error(Fault::kInvalidData, "the vector of " + quote(word) + " has " + problem,
                "Give every word in word_vectors the same count of finite numbers, from 1 to 4096.");
  };
  if (vector.empty()) fail("a NULL or no number");
  if (vector.size() > kMostDimensions) fail(std::to_string(vector.size()) + " numbers");
  if (vector.size() != dimensions) {
    fail(std::to_string(vector.size()) + " numbers, but another has " + std::to_string(dimensions));
  }
  if (!std::ranges::all_of(vector, [](float value) { return std::isfinite(value); })) fail("NaN or infinity");
}

// Kept topics may have stems that no fit gives today: release 0.1.0 neither normalized words nor segmented them.
std::string stem_among(const IdDictionary& kept, const Stemmer& stemmer, std::string_view word) {
  std::string stem = stemmer.stem(word);
  if (kept.size() == 0 || kept.find(word_id(stem)) || normalize(word) == word) return stem;
  const std::string old_stem = stemmer.unnormalized_stem(word);
  return kept.find(word_id(old_stem)) && normalize(old_stem) != old_stem ? old_stem : stem;
}

WordFinder finder_among(const IdDictionary& kept, const Stemmer& stemmer) {
  return WordFinder(
      [&](std::string_view run) { return kept.size() > 0 && kept.find(word_id(stem_among(kept, stemmer, run))); });
}

}  // namespace

Corpus read_texts(const Call& call, const Stemmer& stemmer, const IdDictionary& kept_stems) {
  CorpusBuilder builder([&](std::string_view word) { return stem_among(kept_stems, stemmer, word); });
  WordFinder finder = finder_among(kept_stems, stemmer);
  const WordFinder::Visit add_word = [&](std::string_view word) { builder.add_word(word); };
  RowSource(call, "texts", {{"item"}, {"body", ValueKind::kText}}).read([&](Row row) {
    if (!row[0].id || !row[1].text) return;
    finder.for_each_word(*row[1].text, add_word);
    builder.close_text(*row[0].id);
  });
  return std::move(builder).build();
}

WordVectors read_word_vectors(const Call& call, const Stemmer& stemmer, const Corpus& corpus,
                              const IdDictionary& kept_stems) {
  WordVectors vectors;
  if (call.is_null("word_vectors")) return vectors;
  const RowSource source(call, "word_vectors", {{"word", ValueKind::kText}, {"vector", ValueKind::kVector}});
  size_t dimensions = 0;
  WordFinder finder = finder_among(kept_stems, stemmer);
  source.read("SELECT word, vector::pg_catalog.float4[] FROM (" + source.select() + ") AS vectors", [&](Row row) {
    if (!row[0].text || !row[1].vector) return;
    const std::string_view entry = *row[0].text;
    const Span<float> vector = *row[1].vector;
    if (dimensions == 0) dimensions = vector.size();
    check_vector(entry, vector, dimensions);
    finder.for_each_word(entry, [&](std::string_view word) {
      if (word != entry) return;  // a phrase says little about its parts
      const std::string stem = stem_among(kept_stems, stemmer, word);
      if (corpus.stems.find(word_id(stem)) || kept_stems.find(word_id(stem))) vectors.add(stem, vector);
    });
  });
  if (vectors.empty() && corpus.items.size() > 0) {
    throw Error(Fault::kInvalidData, "no word of word_vectors is in the texts or the topics",
                "Check that it has single words in the language of the texts.");
  }
  return vectors;
}

KeptTopics read_topic_words(const Call& call) {
  const RowSource source(call, "topic_words",
                         {{"feature"},
                          {"stem", ValueKind::kText},
                          {"weight", ValueKind::kNumber},
                          {"idf", ValueKind::kNumber, false},
                          {"language", ValueKind::kText, false}});
  TopicModelBuilder builder;
  std::optional<std::string> language;
  source.read([&](Row row) {
    if (!row[0].id || !row[1].text || !row[2].number) return;
    builder.add(*row[0].id, *row[1].text, *row[2].number, row[3].number);
    if (!row[4].text) return;
    if (!language) language = *row[4].text;
    if (language != row[4].text) {
      throw Error(Fault::kInvalidData, "topic_words has more than one language", "Pass the rows of one fit.");
    }
  });
  std::optional<TopicModel> model = std::move(builder).build();
  if (!model) throw Error(Fault::kInvalidData, "topic_words has no usable row", "Fill it from calt_topic_words.");
  return {std::move(*model), std::move(language)};
}

}  // namespace influence::pg
