// For each action, how many others on its item came before it, by lag: among everybody and in its node's communities.
#pragma once

#include "core/learn/pooled/facts.h"
#include "core/learn/pooled/mixture.h"

namespace influence {

// A part of the mixture and a count, in 16 bits. Counts above 32 are rounded by up to 2%.
class PackedCount {
 public:
  PackedCount() = default;
  PackedCount(uint8_t part, size_t count) {
    const float rounded = static_cast<float>(std::min<size_t>(count, 64'000));
    const uint32_t bits = std::bit_cast<uint32_t>(rounded) + (1U << (kDropped - 1)) - kOne;
    bits_ = static_cast<uint16_t>(part << kCountBits | bits >> kDropped);
  }

  uint8_t part() const { return bits_ >> kCountBits; }
  float count() const { return std::bit_cast<float>(((bits_ & ((1U << kCountBits) - 1)) << kDropped) + kOne); }

 private:
  // A float from 1 up, with four bits of its exponent and five of its fraction.
  static constexpr int kCountBits = 9;
  static constexpr int kDropped = 18;
  static constexpr uint32_t kOne = std::bit_cast<uint32_t>(1.0F);

  uint16_t bits_ = 0;
};

// Shares of the activity are rough, so those who have not yet acted are never taken to hold less.
inline constexpr double kLeastFree = 0.01;

struct EarlierActions {
  Lists<PackedCount> by_entry;  // all ties count, as they do for influence
  // By trigger and bin: the actions that a mass of 1 would set off, given the end of the log and who has acted already.
  std::array<ByBin, kTriggers> exposures{};
  // By node and trigger: the share of the actions around it that were on items which it had not yet taken.
  Vec<std::array<float, kTriggers>> still_free;
};

// `communities` are by level and node.
EarlierActions count_earlier_actions(const Facts& facts, Span<Vec<uint32_t>> communities);

}  // namespace influence
