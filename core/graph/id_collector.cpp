#include "core/graph/id_collector.h"

#include <xxhash.h>

#include <bit>
#include <cstring>

#include "core/base/hash_map.h"
#include "core/base/sort.h"

namespace influence {
namespace {

constexpr size_t kTextBlock = size_t{1} << 16;
// Many small tables rather than one, so that no single rehash delays a cancel.
constexpr int kShardBits = 6;
constexpr size_t kShards = size_t{1} << kShardBits;
// How sparse serial keys may be and still be looked up in an array.
constexpr uint64_t kSlotsPerId = 16;

// By the high bits, since a table indexes by the low ones.
size_t shard_of(uint64_t hash) { return hash >> (64 - kShardBits); }

struct HashedText {
  std::string_view text;
  uint64_t hash;
  bool operator==(const HashedText& other) const { return text == other.text; }
  friend size_t hash_value(const HashedText& key) { return key.hash; }
};

// A UUID or a short text, held in the table itself, so that comparing it costs no further cache miss.
struct PackedText {
  std::array<uint8_t, 16> bytes{};
  uint32_t length = 0;

  // As one number, since the default comparison calls memcmp.
  bool operator==(const PackedText& other) const {
    return std::bit_cast<__uint128_t>(bytes) == std::bit_cast<__uint128_t>(other.bytes) && length == other.length;
  }
  friend size_t hash_value(const PackedText& key) {
    return XXH3_64bits(key.bytes.data(), key.bytes.size()) + key.length;
  }

  static std::optional<PackedText> of(std::string_view text) {
    PackedText packed{.length = static_cast<uint32_t>(text.size())};
    if (text.size() > packed.bytes.size()) return parse_uuid(text, packed.bytes) ? std::optional(packed) : std::nullopt;
    std::ranges::copy(text, packed.bytes.begin());
    return packed;
  }
};

// The first bytes as a number that sorts like the text, which spares most comparisons a cache miss.
uint64_t sort_prefix(std::string_view text) {
  uint64_t prefix = 0;
  std::memcpy(&prefix, text.data(), std::min(text.size(), sizeof prefix));
  return __builtin_bswap64(prefix);
}

}  // namespace

struct IdCollector::Table {
  std::array<HashMap<int64_t, uint32_t>, kShards> numbers;
  std::array<HashMap<HashedText, uint32_t>, kShards> texts;
  std::array<HashMap<PackedText, uint32_t>, kShards> packed_texts;
  Vec<Vec<char>> text_blocks;

  // The text's length is negative for a number.
  struct Entry {
    union {
      int64_t number;
      const char* text;
    };
    int32_t length;
  };
  BlockList<Entry> entries;

  // Makes the text the next entry, and returns the copy.
  std::string_view keep(std::string_view text) {
    if (text_blocks.empty() || text_blocks.back().capacity() - text_blocks.back().size() < text.size()) {
      text_blocks.emplace_back().reserve(std::max(kTextBlock, text.size()));
    }
    Vec<char>& block = text_blocks.back();
    block.insert(block.end(), text.begin(), text.end());
    const char* kept = block.data() + block.size() - text.size();
    entries.push_back({{.text = kept}, static_cast<int32_t>(text.size())});
    return {kept, text.size()};
  }
};

IdCollector::IdCollector() : table_(std::make_unique<Table>()) {}
IdCollector::~IdCollector() = default;
IdCollector::IdCollector(IdCollector&&) noexcept = default;
IdCollector& IdCollector::operator=(IdCollector&&) noexcept = default;

uint32_t IdCollector::size() const { return Lists<char>::checked_offset(table_->entries.size()); }

Id IdCollector::operator[](uint32_t arrival) const {
  const Table::Entry& entry = table_->entries[arrival];
  return entry.length < 0 ? Id::of(entry.number) : Id{true, 0, {entry.text, static_cast<size_t>(entry.length)}};
}

uint32_t IdCollector::add_hashed(const Id& id) {
  const uint32_t next = size();
  if (const auto packed = id.is_text ? PackedText::of(id.text) : std::nullopt) {
    const auto [entry, is_new] = table_->packed_texts[shard_of(hash_value(*packed))].try_emplace(*packed, next);
    if (is_new) table_->keep(id.text);
    return entry;
  }
  const uint64_t hash = id.hash();
  if (id.is_text) {
    auto& shard = table_->texts[shard_of(hash)];
    if (const uint32_t* found = shard.find({id.text, hash})) return *found;
    shard.try_emplace(HashedText{table_->keep(id.text), hash}, next);
    return next;
  }
  const auto [entry, is_new] = table_->numbers[shard_of(hash)].try_emplace(id.number, next);
  if (is_new) table_->entries.push_back({{.number = id.number}, -1});
  if (const auto slot = static_cast<uint64_t>(id.number); slot < kSlotsPerId * next) {
    if (slot >= small_numbers_.size()) small_numbers_.resize(std::bit_ceil(slot + 1), kUnseen);
    small_numbers_[slot] = entry;
  }
  return entry;
}

IdCollector::Sorted IdCollector::sorted() const {
  Vec<std::pair<int64_t, uint32_t>> numbers;
  Vec<std::pair<uint64_t, uint32_t>> texts;
  for (uint32_t arrival = 0; arrival < size(); ++arrival) {
    checkpoint();
    if (const Id id = (*this)[arrival]; id.is_text) {
      texts.emplace_back(sort_prefix(id.text), arrival);
    } else {
      numbers.emplace_back(id.number, arrival);
    }
  }
  sort_cancellably(numbers);
  sort_cancellably(texts, [&](const auto& left, const auto& right) {
    return left.first != right.first ? left.first < right.first : (*this)[left.second] < (*this)[right.second];
  });

  IdAppender ids(numbers.size());
  Vec<uint32_t> final_number(size());
  uint32_t next = 0;
  const auto append = [&](uint32_t arrival, const Id& id) {
    checkpoint();
    final_number[arrival] = next++;
    ids.append(id);
  };
  for (const auto& [number, arrival] : numbers) append(arrival, Id::of(number));
  for (const auto& [prefix, arrival] : texts) append(arrival, (*this)[arrival]);
  return {std::move(ids).finish(), std::move(final_number)};
}

}  // namespace influence
