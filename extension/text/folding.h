// One form for all the ways to write a word.
#pragma once

#include <unicode/utypes.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace influence::pg {

// In Turkish, I is the capital of the dotless i.
enum class Casing : uint8_t { kCommon, kTurkish };

// Lower case, and not Unicode's case folding, whose "ss" and medial sigma the dictionaries do not expect.
std::string lower_case(std::string_view utf8, Casing casing);

// The form NFKC, without invisible characters such as the soft hyphen.
std::string normalize(std::string_view utf8);

// Whether a normalized word has from 2 to 50 characters, or is one ideograph.
bool has_word_length(std::string_view utf8);

void check_icu(UErrorCode status);

}  // namespace influence::pg
