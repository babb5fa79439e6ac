#pragma once

#include "extension/postgres/api.h"
#include "extension/text/folding.h"

namespace influence::pg {

// Stems and stop words from the dictionaries of a text search configuration.
class Stemmer {
 public:
  // By default, default_text_search_config.
  explicit Stemmer(const std::optional<std::string>& language);

  // The configuration's name, which finds it under any search_path.
  const std::string& language() const { return language_; }

  // Empty for a stop word, and for a word that no dictionary knows. The word comes from a WordFinder.
  std::string stem(std::string_view word) const;
  // The same without normalizing the word, as in the topics that release 0.1.0 fitted.
  std::string unnormalized_stem(std::string_view word) const;

 private:
  std::string stem_of_form(std::string_view form, std::string_view word) const;

  Oid configuration_;
  std::string language_;
  Casing casing_;
  MemoryContext scratch_;
};

}  // namespace influence::pg
