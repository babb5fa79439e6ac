// The words of a text, alike in every locale and encoding.
#pragma once

#include <unicode/brkiter.h>

#include <functional>
#include <memory>
#include <string_view>

namespace influence::pg {

class WordFinder {
 public:
  using Visit = std::function<void(std::string_view word)>;
  // Whether a run of a script without spaces is a word as it stands.
  using IsWhole = std::function<bool(std::string_view run)>;

  explicit WordFinder(IsWhole is_whole) : is_whole_(std::move(is_whole)) {}

  // Visits each word as it is written. Skips numbers, URLs, and HTML tags and entities.
  void for_each_word(std::string_view utf8, const Visit& visit);

 private:
  void segment(std::string_view run, const Visit& visit);

  IsWhole is_whole_;
  std::unique_ptr<icu::BreakIterator> segmenter_;  // made when first needed
};

}  // namespace influence::pg
