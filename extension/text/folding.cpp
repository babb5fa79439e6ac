#include "extension/text/folding.h"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "core/base/error.h"

namespace influence::pg {
namespace {

icu::UnicodeString to_icu(std::string_view utf8) {
  return icu::UnicodeString::fromUTF8({utf8.data(), static_cast<int32_t>(utf8.size())});
}

std::string from_icu(const icu::UnicodeString& text) {
  std::string utf8;
  text.toUTF8String(utf8);
  return utf8;
}

}  // namespace

void check_icu(UErrorCode status) {
  if (status <= U_ZERO_ERROR) return;
  throw Error(Fault::kUnsupported, std::string("ICU failed with ") + u_errorName(status),
              "Check that the server has ICU's data, and memory to spare.");
}

std::string lower_case(std::string_view utf8, Casing casing) {
  icu::UnicodeString text = to_icu(utf8);
  // Outside Turkish, ICU would leave the capital's dot on top of the i's own.
  text.findAndReplace(u'\u0130', u'i');
  return from_icu(casing == Casing::kTurkish ? text.toLower("tr") : text.toLower(icu::Locale::getRoot()));
}

std::string normalize(std::string_view utf8) {
  if (std::ranges::all_of(utf8, [](char byte) { return (byte & 0x80) == 0; })) return std::string(utf8);
  const icu::UnicodeString text = to_icu(utf8);
  icu::UnicodeString visible;
  for (int32_t index = 0; index < text.length(); index = text.moveIndex32(index, 1)) {
    const UChar32 code = text.char32At(index);
    if (u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0) visible.append(code);
  }
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCInstance(status);
  check_icu(status);
  const icu::UnicodeString normal = normalizer->normalize(visible, status);
  check_icu(status);
  return from_icu(normal);
}

bool has_word_length(std::string_view utf8) {
  constexpr int32_t kLongestWord = 50;
  const icu::UnicodeString word = to_icu(utf8);
  const int32_t length = word.countChar32();
  if (length == 1) return u_hasBinaryProperty(word.char32At(0), UCHAR_IDEOGRAPHIC) != 0;
  return length > 1 && length <= kLongestWord;
}

}  // namespace influence::pg
