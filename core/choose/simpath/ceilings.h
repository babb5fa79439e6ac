// A walk takes a node's edges by descending ceiling, an upper bound on the weight, and stops at the first too light.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace influence {

// A positive float that is above the weight.
inline float ceiling_above(double weight) {
  return std::max(static_cast<float>(weight * (1 + 1e-6)), std::numeric_limits<float>::min());
}

// An edge's ceiling and position in one number, which sorts by descending ceiling and then by position. That works
// because floats from 0 up sort like their bits.
inline uint64_t ceiling_key(float ceiling, uint32_t position) {
  return uint64_t{~std::bit_cast<uint32_t>(ceiling)} << 32 | position;
}
inline float ceiling_in(uint64_t key) { return std::bit_cast<float>(~static_cast<uint32_t>(key >> 32)); }
inline uint32_t position_in(uint64_t key) { return static_cast<uint32_t>(key); }

}  // namespace influence
