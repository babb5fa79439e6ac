// Users' ids, and the dense numbers that the engine uses in their place.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/lists.h"

namespace influence {

using NodeId = uint32_t;
using EdgeId = uint32_t;
using FeatureId = uint32_t;
using ItemId = uint32_t;

// An id of any SQL type: a 64-bit integer, or else a view of UTF-8 text. Integers sort first, then text by bytes.
struct Id {
  bool is_text = false;
  int64_t number = 0;
  std::string_view text;

  // Room for the lower-case spelling of a UUID.
  using Buffer = std::array<char, 36>;

  static Id of(int64_t number) { return {false, number, {}}; }
  // '7' is the integer 7 but '007' is text; a UUID is the same id in either case. The result may point into `buffer`.
  static Id of(std::string_view text, Buffer& buffer);

  auto operator<=>(const Id&) const = default;
  std::string to_string() const { return is_text ? std::string(text) : std::to_string(number); }
  // The same on every server, whatever other ids exist.
  uint64_t hash() const;
};

// False unless the text is a UUID in lower case.
bool parse_uuid(std::string_view text, std::array<uint8_t, 16>& bytes);

// Ids in ascending order. An id's position is its dense number, so the order of input rows changes nothing.
struct IdDictionary {
  Frozen<int64_t> numbers;
  FrozenLists<char> texts;

  uint32_t size() const { return static_cast<uint32_t>(numbers.size() + texts.count()); }

  Id operator[](uint32_t index) const {
    if (index < numbers.size()) return Id::of(numbers[index]);
    const Span<char> text = texts[index - static_cast<uint32_t>(numbers.size())];
    return {true, 0, {text.data(), text.size()}};
  }

  // The id of indices[place], for a caller that goes on to the next places. Those are fetched ahead.
  Id in_turn(Span<uint32_t> indices, size_t place) const;

  std::optional<uint32_t> find(const Id& id) const;
};

// Makes a dictionary of ids that come in ascending order.
class IdAppender {
 public:
  explicit IdAppender(size_t expected_numbers = 0) { numbers_.reserve(expected_numbers); }

  // The id must be greater than all the others.
  void append(const Id& id) {
    if (!id.is_text) return numbers_.push_back(id.number);
    texts_.values.insert(texts_.values.end(), id.text.begin(), id.text.end());
    texts_.close_list();
  }

  IdDictionary finish() && { return {std::move(numbers_), std::move(texts_)}; }

 private:
  Vec<int64_t> numbers_;
  Lists<char> texts_;
};

}  // namespace influence
