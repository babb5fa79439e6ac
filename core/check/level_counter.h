// Ranks any number of unadopted exposures among the adopted ones, in memory that follows the latter.
#pragma once

#include <cstdint>

#include "core/base/memory.h"
#include "core/base/parallel.h"

namespace influence {

// The exposures with exactly one probability, and the unadopted ones between it and the next higher level.
struct Level {
  double probability;
  uint64_t adopted = 0;
  uint64_t tied = 0;
  uint64_t above = 0;
};

// Probabilities that differ by rounding alone, such as two sums of the same weights, are a tie.
class LevelCounter {
 public:
  explicit LevelCounter(Vec<double> adopted);

  // From any thread.
  void count(Span<double> unadopted);
  // Ascending: 0, and the probabilities of the adopted exposures.
  Vec<Level> levels();

 private:
  // One thread's, at twice a level for its `tied` and one more for its `above`. Nearly every adoption may be a level,
  // so they are short.
  struct Counts {
    explicit Counts(size_t levels) : low_bits(2 * levels) {}

    Vec<uint16_t> low_bits;
    Vec<size_t> carries;  // the place of a count, for each time that it has wrapped round
  };

  size_t cell(double probability) const;

  // By level.
  Vec<double> probabilities_;
  Vec<uint32_t> adopted_;

  int shift_;                    // from a probability's bits to its cell
  Vec<uint32_t> first_in_cell_;  // how many levels are in the cells before
  PerWorker<Counts> counts_;
};

}  // namespace influence
