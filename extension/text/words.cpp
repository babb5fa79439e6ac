#include "extension/text/words.h"

#include <algorithm>
#include <clocale>
#include <cwctype>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "extension/postgres/api.h"

namespace influence::pg {
namespace {

constexpr size_t kShortestWord = 2;
constexpr size_t kLongestWord = 50;
constexpr size_t kLongestTag = 1000;
constexpr size_t kLongestEntity = 10;

locale_t unicode_locale() {
  static const locale_t kLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (kLocale == nullptr) {
    throw Error(Fault::kUnsupported, "the server's system lacks the locale C.UTF-8", "Install it, and reconnect.");
  }
  return kLocale;
}

bool is_ascii(char byte) { return (byte & 0x80) == 0; }
bool is_ascii_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
bool is_ascii_digit(char byte) { return byte >= '0' && byte <= '9'; }
const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

// A mark, such as an accent, belongs to the letter before it.
enum class Kind : uint8_t { kLetter, kDigit, kMark, kOther };
struct Character {
  Kind kind;
  size_t bytes;
};

Character first_character(std::string_view text) {
  constexpr pg_wchar kZeroWidthSpace = 0x200B;
  if (is_ascii(text[0])) {
    return {is_ascii_letter(text[0]) ? Kind::kLetter : is_ascii_digit(text[0]) ? Kind::kDigit : Kind::kOther, 1};
  }
  const auto bytes = static_cast<size_t>(pg_utf_mblen(bytes_of(text)));
  if (bytes > text.size()) return {Kind::kOther, text.size()};
  const pg_wchar code = utf8_to_unicode(bytes_of(text));
  if (iswalpha_l(code, unicode_locale()) != 0) return {Kind::kLetter, bytes};
  const bool is_mark = code != kZeroWidthSpace && pg_encoding_dsplen(PG_UTF8, text.data()) == 0;
  return {is_mark ? Kind::kMark : Kind::kOther, bytes};
}

// The bytes of the HTML tag or entity that starts the text, or 0. A tag that is more than a name has an attribute,
// which tells it from the formula "a<b and c>d".
size_t markup_length(std::string_view text) {
  if (text[0] != '<' && text[0] != '&') return 0;
  const auto in_name = [](char byte) {
    return is_ascii_letter(byte) || is_ascii_digit(byte) || byte == '#' || byte == '/';
  };
  text = text.substr(0, text[0] == '<' ? kLongestTag : kLongestEntity);
  const size_t name_end = std::find_if_not(text.begin() + 1, text.end(), in_name) - text.begin();
  if (name_end == 1 || name_end == text.size()) return 0;
  if (text[name_end] == (text[0] == '<' ? '>' : ';')) return name_end + 1;
  if (text[0] == '&' || text[name_end] != ' ') return 0;
  const size_t end = text.find_first_of("<>", name_end);
  if (end == std::string_view::npos || text[end] == '<') return 0;
  const std::string_view inside = text.substr(0, end);
  const bool is_tag = inside.ends_with('/') || inside.find("=\"") < end || inside.find("='") < end;
  return is_tag ? end + 1 : 0;
}

// Removes the run of letters, digits and marks that starts the text. Tells whether it is a word.
bool take_run(std::string_view& text) {
  size_t characters = 0;
  bool has_letter = false;
  for (; !text.empty(); ++characters) {
    const Character next = first_character(text);
    if (next.kind == Kind::kOther || (next.kind == Kind::kMark && !has_letter)) break;
    has_letter |= next.kind == Kind::kLetter;
    text.remove_prefix(next.bytes);
    if (characters > kLongestWord) checkpoint();
  }
  return has_letter && characters >= kShortestWord && characters <= kLongestWord;
}

void skip_url(std::string_view& text) {
  for (; !text.empty() && is_ascii(text[0]) && text[0] > ' ' && text[0] != '<'; text.remove_prefix(1)) checkpoint();
}

}  // namespace

void for_each_word(std::string_view utf8, const std::function<void(std::string_view word)>& visit) {
  while (!utf8.empty()) {
    checkpoint();
    const char* start = utf8.data();
    const bool is_word = take_run(utf8);
    const std::string_view run(start, utf8.data());
    if (run.empty()) {
      utf8.remove_prefix(std::max(markup_length(utf8), first_character(utf8).bytes));
    } else if (utf8.starts_with("://") || (run == "www" && utf8.starts_with('.'))) {
      skip_url(utf8);
    } else if (is_word) {
      visit(run);
    }
  }
}

std::string lower_beyond_ascii(std::string_view utf8) {
  std::string lower;
  while (!utf8.empty()) {
    const size_t bytes = first_character(utf8).bytes;
    if (is_ascii(utf8[0])) {
      lower += utf8[0];
    } else {
      std::array<unsigned char, MAX_MULTIBYTE_CHAR_LEN> spelled{};
      unicode_to_utf8(towlower_l(utf8_to_unicode(bytes_of(utf8)), unicode_locale()), spelled.data());
      lower.append(spelled.begin(), spelled.begin() + pg_utf_mblen(spelled.data()));
    }
    utf8.remove_prefix(bytes);
  }
  return lower;
}

}  // namespace influence::pg
