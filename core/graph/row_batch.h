#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <utility>

namespace influence {

// Holds rows back, so that their ids are fetched meanwhile. A lookup for each row as it streams in would wait for every
// cache miss alone.
template <class Row>
class RowBatch {
 public:
  // True once the batch is full, and must be released.
  [[nodiscard]] bool add(const Row& row) {
    rows_[size_++] = row;
    return size_ == rows_.size();
  }

  // Valid until the next `add`.
  std::span<const Row> release() { return {rows_.data(), std::exchange(size_, 0)}; }

 private:
  std::array<Row, 64> rows_{};
  size_t size_ = 0;
};

}  // namespace influence
