// The sources of calt_topics and calt_topic_words.
#pragma once

#include "core/topics/topic_model.h"
#include "extension/postgres/call.h"
#include "extension/text/stemmer.h"

namespace influence::pg {

// The argument `texts`. `kept_stems` are those of the topics that will label them, if these are fitted already.
Corpus read_texts(const Call& call, const Stemmer& stemmer, const IdDictionary& kept_stems);

// The argument `word_vectors`, if given, less the stems that are neither in `corpus` nor in `kept_stems`.
WordVectors read_word_vectors(const Call& call, const Stemmer& stemmer, const Corpus& corpus,
                              const IdDictionary& kept_stems);

struct KeptTopics {
  TopicModel model;
  std::optional<std::string> language;
};

// The argument `topic_words`.
KeptTopics read_topic_words(const Call& call);

}  // namespace influence::pg
