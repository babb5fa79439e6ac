// Numbers and lists as compact bytes. The reader trusts nothing.
#pragma once

#include <cstring>

#include "core/graph/ids.h"

namespace influence {

using Bytes = Vec<char>;

class WireWriter {
 public:
  // Seven bits to a byte.
  void number(uint64_t value) {
    checkpoint();
    for (; value >= 128; value >>= 7) bytes_.push_back(static_cast<char>(value | 128));
    bytes_.push_back(static_cast<char>(value));
  }
  void real(double value) { raw({reinterpret_cast<const char*>(&value), sizeof value}); }
  void raw(std::string_view text) { bytes_.insert(bytes_.end(), text.begin(), text.end()); }

  // The length, and then each entry's key as its rise over the one before, followed by what `rest(entry)` writes.
  template <class T, class Key, class Rest>
  void keyed(Span<T> entries, const Key& key, const Rest& rest) {
    number(entries.size());
    for (uint32_t before = 0; const T& entry : entries) {
      number(key(entry) - std::exchange(before, key(entry)));
      rest(entry);
    }
  }

  void ids(const IdDictionary& ids);

  Bytes finish() && { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

class WireReader {
 public:
  // `what` names the message in an error.
  WireReader(std::string_view bytes, std::string what) : rest_(bytes), what_(std::move(what)) {}

  void require(bool holds) const {
    if (!holds) fail();
  }

  uint64_t number();
  uint32_t below(uint64_t bound) {
    const uint64_t value = number();
    require(value < std::min<uint64_t>(bound, UINT32_MAX));
    return static_cast<uint32_t>(value);
  }
  double real();
  std::string_view raw(size_t length);

  // Calls rest(key) for each entry. The keys never fall, and stay below `bound`.
  template <class Rest>
  void keyed(uint32_t bound, const Rest& rest) {
    const uint32_t length = count();
    for (uint32_t index = 0, key = 0; index < length; ++index) rest(key += below(bound - key));
  }

  IdDictionary ids();

  void finish() const { require(rest_.empty()); }

 private:
  // Of things that take a byte or more each.
  uint32_t count() { return below(rest_.size()); }
  [[noreturn]] void fail() const;

  std::string_view rest_;
  std::string what_;
};

}  // namespace influence
