// Texts as counts of stems.
#pragma once

#include <functional>

#include "core/topics/bag_collector.h"

namespace influence {

// A word or a stem is text, even where it looks like a number.
inline Id word_id(std::string_view word) { return {true, 0, word}; }

struct Corpus {
  IdDictionary items;
  IdDictionary stems;
  Bags counts;            // for each item, its ascending stems
  Lists<char> spellings;  // for each stem, its most common word

  std::string_view spelling(uint32_t stem) const { return {spellings[stem].data(), spellings.length(stem)}; }
};

class CorpusBuilder {
 public:
  // A word's stem, or nothing for a stop word. It is asked once for each spelling.
  using Stem = std::function<std::string(std::string_view word)>;
  explicit CorpusBuilder(Stem stem) : stem_(std::move(stem)) {}

  void add_word(std::string_view word);
  // Gives the words since the last call to `item`. An item's texts add up, and one without words is left out.
  void close_text(const Id& item);

  Corpus build() &&;

 private:
  static constexpr uint32_t kStopWord = UINT32_MAX;
  struct Word {
    uint32_t stem;
    uint64_t uses;
  };

  Lists<char> common_spellings(Span<uint32_t> final_stem) const;

  Stem stem_;
  IdCollector spellings_;
  Vec<Word> words_;
  BagCollector bags_;
  Vec<Term> text_;
  Vec<uint32_t> uses_in_text_;  // by stem
};

}  // namespace influence
