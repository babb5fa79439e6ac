// The sources of calt_topics and calt_topic_words.
#pragma once

#include "core/topics/topic_model.h"
#include "extension/postgres/call.h"
#include "extension/text/stemmer.h"

namespace influence::pg {

// The argument `texts`.
Corpus read_texts(const Call& call, const Stemmer& stemmer);

// The argument `word_vectors`, if given, less the stems that are neither in `corpus` nor in `more_stems`.
WordVectors read_word_vectors(const Call& call, const Stemmer& stemmer, const Corpus& corpus,
                              const IdDictionary& more_stems = {});

struct KeptTopics {
  TopicModel model;
  std::optional<std::string> language;
};

// The argument `topic_words`.
KeptTopics read_topic_words(const Call& call);

}  // namespace influence::pg
