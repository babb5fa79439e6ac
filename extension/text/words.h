// The words of a text, alike in every locale and encoding.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace influence::pg {

// Visits each run of 2 to 50 letters and digits that has a letter. Skips URLs, and HTML tags and entities.
void for_each_word(std::string_view utf8, const std::function<void(std::string_view word)>& visit);

// Lowers the letters outside ASCII, which a dictionary in the C locale would not. ASCII is left to the dictionary,
// because the lower case of I depends on the language.
std::string lower_beyond_ascii(std::string_view utf8);

}  // namespace influence::pg
