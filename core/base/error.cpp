#include "core/base/error.h"

#include <array>
#include <charconv>

namespace influence {

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 200;
  if (text.size() <= kLongest) return '"' + std::string(text) + '"';
  size_t end = kLongest;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // not inside a character
  return '"' + std::string(text.substr(0, end)) + "...\"";
}

std::string format_number(double value) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
}

}  // namespace influence
