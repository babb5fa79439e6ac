// calt_topics and calt_topic_words.
#include "core/topics/fit_topics.h"
#include "extension/text/text_sources.h"

namespace influence::pg {
namespace {

std::optional<std::string> read_language(const Call& call) {
  return call.is_null("language") ? std::nullopt : std::optional(call.text("language"));
}

TopicOptions read_topic_options(const Call& call) {
  TopicOptions options{.topics = std::nullopt, .random_seed = call.random_seed()};
  if (!call.is_null("topics")) options.topics = call.count("topics", 1, kMostTopics);
  options.with_idf = !call.is_null("weighting") && call.choice("weighting", {"counts", "tfidf"}) == 1;
  return options;
}

// The texts, and how to weigh their terms.
struct Input {
  Input(const Call& call, const Stemmer& stemmer, const IdDictionary& known_stems = {}) {
    if (!call.is_null("top_terms")) weighting.top_terms = call.count("top_terms", 1, kLongestText);
    corpus = read_texts(call, stemmer, known_stems);
    weighting.vectors = read_word_vectors(call, stemmer, corpus, known_stems);
  }

  Corpus corpus;
  Weighting weighting;
};

void emit_labels(Call& call, const Input& input, const TopicModel& model, std::optional<double> threshold) {
  label_texts(input.corpus, model, input.weighting, threshold, [&](ItemId item, FeatureId feature, double share) {
    call.emit({input.corpus.items[item], model.features[feature], share});
  });
}

void label_with_new_topics(Call& call, std::optional<double> threshold) {
  const TopicOptions options = read_topic_options(call);
  const Input input(call, Stemmer(read_language(call)));
  TopicModelBuilder builder;
  fit_topics(input.corpus, input.weighting, options,
             [&](const TopicWord& row) { builder.add(word_id(row.feature), row.stem, row.weight, row.idf); });
  if (const std::optional<TopicModel> model = std::move(builder).build()) emit_labels(call, input, *model, threshold);
}

void label_with_kept_topics(Call& call, std::optional<double> threshold) {
  for (const char* argument : {"topics", "weighting"}) {
    if (call.is_null(argument)) continue;
    throw Error(Fault::kInvalidArgument, argument + std::string(" cannot be given with topic_words"),
                "Leave it out: it was settled when the topics were fitted.");
  }
  const KeptTopics kept = read_topic_words(call);
  const Stemmer stemmer(call.is_null("language") ? kept.language : read_language(call));
  emit_labels(call, Input(call, stemmer, kept.model.vocabulary.stems), kept.model, threshold);
}

}  // namespace

INFLUENCE_FUNCTION(calt_topics) {
  std::optional<double> threshold;
  if (!call.is_null("threshold")) threshold = call.real("threshold", {.high = 1, .excludes_high = true});
  if (call.is_null("topic_words")) {
    label_with_new_topics(call, threshold);
  } else {
    label_with_kept_topics(call, threshold);
  }
}

INFLUENCE_FUNCTION(calt_topic_words) {
  const TopicOptions options = read_topic_options(call);
  const Stemmer stemmer(read_language(call));
  const Input input(call, stemmer);
  fit_topics(input.corpus, input.weighting, options, [&](const TopicWord& row) {
    call.emit({row.feature, row.rank, row.word, row.probability, row.stem, row.weight, row.idf, stemmer.language()});
  });
}

}  // namespace influence::pg
