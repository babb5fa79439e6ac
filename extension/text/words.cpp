#include "extension/text/words.h"

#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utext.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "extension/postgres/api.h"
#include "extension/text/folding.h"

namespace influence::pg {
namespace {

// No word is longer, however it is decomposed.
constexpr size_t kMostBytesInWord = 500;
// ICU cannot be interrupted, so it gets an endless sentence in parts.
constexpr size_t kMostBytesToSegment = 10'000;
constexpr size_t kLongestTag = 1000;
constexpr size_t kLongestEntity = 10;

bool is_ascii(char byte) { return (byte & 0x80) == 0; }
bool is_ascii_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }
bool is_ascii_digit(char byte) { return byte >= '0' && byte <= '9'; }
const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

// A mark, such as an accent, belongs to the letter before it. An unspaced letter is of a script without spaces.
enum class Kind : uint8_t { kLetter, kDigit, kUnspaced, kMark, kOther };
struct Character {
  Kind kind;
  size_t bytes;
};

Kind kind_beyond_ascii(UChar32 code) {
  if (u_isUAlphabetic(code) != 0) {
    const auto has_script = [&](UScriptCode script) { return uscript_hasScript(code, script) != 0; };
    const bool is_unspaced = has_script(USCRIPT_HAN) || has_script(USCRIPT_HIRAGANA) || has_script(USCRIPT_KATAKANA) ||
                             u_getIntPropertyValue(code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT;
    return is_unspaced ? Kind::kUnspaced : Kind::kLetter;
  }
  if (u_isdigit(code) != 0) return Kind::kDigit;
  const int32_t role = u_getIntPropertyValue(code, UCHAR_WORD_BREAK);
  return role == U_WB_EXTEND || role == U_WB_FORMAT || role == U_WB_ZWJ ? Kind::kMark : Kind::kOther;
}

inline Character first_character(std::string_view text) {
  if (is_ascii(text[0])) {
    return {is_ascii_letter(text[0]) ? Kind::kLetter : is_ascii_digit(text[0]) ? Kind::kDigit : Kind::kOther, 1};
  }
  const auto bytes = static_cast<size_t>(pg_utf_mblen(bytes_of(text)));
  if (bytes > text.size()) return {Kind::kOther, text.size()};
  return {kind_beyond_ascii(static_cast<UChar32>(utf8_to_unicode(bytes_of(text)))), bytes};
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

// Removes the run of letters, digits and marks that starts the text. Tells whether it has a letter. ICU's rules for
// these scripts would keep "l'été" and "Bohr's" in one piece, which the dictionaries do not expect.
inline bool take_run(std::string_view& text) {
  bool has_letter = false;
  std::string_view rest = text;
  while (!rest.empty()) {
    // Most letters are plain, and this loop is the fastest way over them.
    const std::string_view part = rest.substr(0, kMostBytesInWord);
    const size_t plain = std::ranges::find_if_not(part, [](char byte) { return is_ascii_letter(byte); }) - part.begin();
    has_letter |= plain > 0;
    rest.remove_prefix(plain);
    if (rest.empty()) break;
    const Character next = first_character(rest);
    if (next.kind != Kind::kLetter && next.kind != Kind::kDigit && (next.kind != Kind::kMark || !has_letter)) break;
    has_letter |= next.kind == Kind::kLetter;
    rest.remove_prefix(next.bytes);
    checkpoint();
  }
  text = rest;
  return has_letter;
}

size_t unspaced_length(std::string_view text) {
  size_t length = 0;
  while (length < std::min(text.size(), kMostBytesToSegment)) {
    const Character next = first_character(text.substr(length));
    if (next.kind != Kind::kUnspaced && next.kind != Kind::kMark) break;
    length += next.bytes;
  }
  return length;
}

// Removes from the text what makes a term of the word before it, as in C++, C# and R&D, and returns that. A term has a
// lone letter, which tells it from "salt&pepper".
std::string take_term_ending(std::string_view word, std::string_view& text) {
  for (const std::string_view sign : {"++", "#"}) {
    if (word.size() > 1 || !text.starts_with(sign)) continue;
    if (text.size() > sign.size() && is_ascii_letter(text[sign.size()])) return {};
    text.remove_prefix(sign.size());
    return std::string(sign);
  }
  const size_t ampersand = text.starts_with("&amp;") ? markup_length(text) : 1;
  // "&D;" is no entity, since those have longer names.
  if (text[0] != '&' || markup_length(text) > std::max(ampersand, sizeof("&D;") - 1)) return {};
  std::string_view rest = text.substr(ampersand);
  const char* start = rest.data();
  if (!take_run(rest)) return {};
  const std::string_view second(start, rest.data());
  // "&b=" is of a URL's query.
  if (std::min(word.size(), second.size()) > 1 || second.size() > kMostBytesInWord || rest.starts_with('=')) return {};
  text = rest;
  return '&' + std::string(second);
}

void skip_url(std::string_view& text) {
  for (; !text.empty() && is_ascii(text[0]) && text[0] > ' ' && text[0] != '<'; text.remove_prefix(1)) checkpoint();
}

}  // namespace

void WordFinder::segment(std::string_view run, const Visit& visit) {
  if (is_whole_(run)) return visit(run);
  UErrorCode status = U_ZERO_ERROR;
  if (!segmenter_) segmenter_.reset(icu::BreakIterator::createWordInstance(icu::Locale::getRoot(), status));
  const icu::LocalUTextPointer text(utext_openUTF8(nullptr, run.data(), std::ssize(run), &status));
  check_icu(status);
  segmenter_->setText(text.getAlias(), status);
  check_icu(status);
  for (int32_t begin = 0, end = 0; (end = segmenter_->next()) != icu::BreakIterator::DONE; begin = end) {
    visit(run.substr(begin, end - begin));
  }
}

void WordFinder::for_each_word(std::string_view utf8, const Visit& visit) {
  while (!utf8.empty()) {
    checkpoint();
    const Character first = first_character(utf8);
    if (first.kind == Kind::kOther || first.kind == Kind::kMark) {
      utf8.remove_prefix(std::max(markup_length(utf8), first.bytes));
      continue;
    }
    if (first.kind == Kind::kUnspaced) {
      const size_t length = unspaced_length(utf8);
      segment(utf8.substr(0, length), visit);
      utf8.remove_prefix(length);
      continue;
    }
    const char* start = utf8.data();
    const bool has_letter = take_run(utf8);
    const std::string_view run(start, utf8.data());
    const char next = utf8.empty() ? ' ' : utf8[0];
    if ((next == ':' && utf8.starts_with("://")) || (next == '.' && run == "www")) {
      skip_url(utf8);
    } else if (has_letter && run.size() <= kMostBytesInWord) {
      if (next == '+' || next == '#' || next == '&') {
        visit(std::string(run) + take_term_ending(run, utf8));
      } else if (run.size() > 1) {
        visit(run);
      }
    }
    if (next == ' ' && !utf8.empty()) utf8.remove_prefix(1);  // saves a turn of the loop after most words
  }
}

}  // namespace influence::pg
