#pragma once

#include "extension/postgres/api.h"

namespace influence::pg {

// Stems and stop words from the dictionaries of a text search configuration.
class Stemmer {
 public:
  // By default, default_text_search_config.
  explicit Stemmer(const std::optional<std::string>& language);

  // The configuration's name, which finds it under any search_path.
  const std::string& language() const { return language_; }

  // Empty for a stop word, and for a word that no dictionary knows. The word comes from for_each_word.
  std::string stem(std::string_view word) const;

 private:
  Oid configuration_;
  std::string language_;
  MemoryContext scratch_;
};

}  // namespace influence::pg
