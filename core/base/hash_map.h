#pragma once

#include <tsl/robin_map.h>

#include <concepts>

#include "core/base/memory.h"
#include "core/base/random.h"

namespace influence {

// The table indexes by the low bits, so integers are mixed first. Other keys bring a `hash_value`.
struct MixedHash {
  size_t operator()(const std::integral auto& key) const { return scramble(static_cast<uint64_t>(key)); }
  size_t operator()(const auto& key) const { return hash_value(key); }
};

// An allocation may throw here, on a cancel or at the memory limit. This table survives that; Abseil's does not.
template <class Key, class Value>
using HashMap = tsl::robin_map<Key, Value, MixedHash, std::equal_to<Key>, CountingAllocator<std::pair<Key, Value>>>;

}  // namespace influence
