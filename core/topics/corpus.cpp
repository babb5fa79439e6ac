#include "core/topics/corpus.h"

namespace influence {

void CorpusBuilder::add_word(std::string_view word) {
  checkpoint();
  const uint32_t spelling = spellings_.add(word_id(word));
  if (spelling == words_.size()) {
    const std::string stem = stem_(word);
    words_.push_back({stem.empty() ? kStopWord : bags_.number(word_id(stem)), 0});
    if (words_.back().stem == uses_in_text_.size()) uses_in_text_.push_back(0);
  }
  Word& known = words_[spelling];
  if (known.stem == kStopWord) return;
  ++known.uses;
  if (uses_in_text_[known.stem]++ == 0) text_.push_back({known.stem, 0});
}

void CorpusBuilder::close_text(const Id& item) {
  if (text_.empty()) return;
  for (Term& term : text_) term.weight = static_cast<float>(std::exchange(uses_in_text_[term.id], 0));
  bags_.add(item, text_);
  text_.clear();
}

Lists<char> CorpusBuilder::common_spellings(Span<uint32_t> final_stem) const {
  constexpr uint32_t kNone = UINT32_MAX;
  Vec<uint32_t> best(final_stem.size(), kNone);
  for (uint32_t word = 0; word < words_.size(); ++word) {
    checkpoint();
    if (words_[word].stem == kStopWord) continue;
    uint32_t& rival = best[final_stem[words_[word].stem]];
    // A tie goes to the later spelling, which is the one in lower case.
    if (rival == kNone ||
        std::pair(words_[word].uses, spellings_[word]) > std::pair(words_[rival].uses, spellings_[rival])) {
      rival = word;
    }
  }
  return group_by_key<char>(best.size(), [&](const auto& add) {
    for (uint32_t stem = 0; stem < best.size(); ++stem) {
      for (const char letter : spellings_[best[stem]].text) add(stem, letter);
    }
  });
}

Corpus CorpusBuilder::build() && {
  KeyedBags built = std::move(bags_).build();
  merge_repeats(built.bags);
  return {std::move(built.keys), std::move(built.terms), std::move(built.bags), common_spellings(built.final_term)};
}

}  // namespace influence
