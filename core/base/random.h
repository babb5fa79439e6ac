#pragma once

#include <cstdint>
#include <limits>

namespace influence {

// The SplitMix64 finaliser (Steele, Lea and Flood, 2014).
constexpr uint64_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

inline constexpr uint64_t kGoldenGamma = 0x9E3779B97F4A7C15;

// The seed of an independent stream, named by a path of numbers below `seed`.
template <class... Path>
constexpr uint64_t substream(uint64_t seed, Path... path) {
  ((seed = scramble(scramble(seed + kGoldenGamma) + static_cast<uint64_t>(path))), ...);
  return seed;
}

// Random bits as a number in [0, 1).
constexpr double to_unit(uint64_t bits) { return static_cast<double>(static_cast<int64_t>(bits >> 11)) * 0x1p-53; }

// SplitMix64: free to seed, so every task and sample can have its own stream. Works with Boost.Random.
class Random {
 public:
  using result_type = uint64_t;

  explicit Random(uint64_t seed) : state_(scramble(seed)) {}

  uint64_t operator()() { return scramble(state_ += kGoldenGamma); }
  double uniform() { return to_unit((*this)()); }
  uint32_t below(uint32_t bound) { return static_cast<uint32_t>((static_cast<__uint128_t>((*this)()) * bound) >> 64); }

  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return std::numeric_limits<uint64_t>::max(); }

 private:
  uint64_t state_;
};

// wyrand, for inner loops: one multiplication a draw, and any draw can be had without those before it.
class QuickRandom {
 public:
  // The seed must be well mixed.
  explicit QuickRandom(uint64_t seed) : state_(seed) {}

  uint64_t operator()() { return at(state_ += kStep, 0); }

  static uint64_t at(uint64_t seed, uint64_t position) {
    const uint64_t state = seed + kStep * position;
    const __uint128_t product = static_cast<__uint128_t>(state) * (state ^ 0xE7037ED1A0B428DB);
    return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
  }

 private:
  static constexpr uint64_t kStep = 0xA0761D6478BD642F;
  uint64_t state_;
};

}  // namespace influence
