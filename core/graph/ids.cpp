#include "core/graph/ids.h"

#include <xxhash.h>

#include <charconv>

#include "core/base/random.h"

namespace influence {
namespace {

bool fold_uuid(std::string_view text, Id::Buffer& folded) {
  if (text.size() != folded.size()) return false;
  for (size_t i = 0; i < folded.size(); ++i) {
    const char letter = text[i] >= 'A' && text[i] <= 'F' ? static_cast<char>(text[i] - 'A' + 'a') : text[i];
    const bool is_hex = (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'f');
    if (i == 8 || i == 13 || i == 18 || i == 23 ? letter != '-' : !is_hex) return false;
    folded[i] = letter;
  }
  return true;
}

}  // namespace

Id Id::of(std::string_view text, Buffer& buffer) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size() && (text == "0" || text[number < 0 ? 1 : 0] > '0')) {
    return of(number);
  }
  return {true, 0, fold_uuid(text, buffer) ? std::string_view(buffer.data(), buffer.size()) : text};
}

uint64_t Id::hash() const {
  return is_text ? XXH3_64bits(text.data(), text.size()) : substream(static_cast<uint64_t>(number), 0);
}

std::optional<uint32_t> IdDictionary::find(const Id& id) const {
  uint32_t low = 0;
  for (uint32_t high = size(); low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if ((*this)[middle] < id) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low < size() && (*this)[low] == id) return low;
  return std::nullopt;
}

}  // namespace influence
