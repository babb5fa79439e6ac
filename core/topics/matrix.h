#pragma once

#include "core/base/memory.h"

namespace influence {

// Dense, row by row.
struct Matrix {
  size_t columns = 0;
  Vec<float> values;

  Matrix() = default;
  Matrix(size_t rows, size_t columns) : columns(columns), values(rows * columns) {}

  size_t rows() const { return columns == 0 ? 0 : values.size() / columns; }
  Span<float> rows(size_t begin, size_t end) const {
    return {values.data() + begin * columns, (end - begin) * columns};
  }
  Span<float> operator[](size_t row) const { return rows(row, row + 1); }
  std::span<float> operator[](size_t row) { return {values.data() + row * columns, columns}; }
};

// Both `left` and `right` hold rows of `length` numbers. Writes the inner product of each pair, in one run for each row
// of `left`. It cannot be cancelled, so pass a few rows at a time.
void inner_products(Span<float> left, Span<float> right, size_t length, std::span<float> products);

inline float inner_product(Span<float> left, Span<float> right) {
  float product = 0;
  inner_products(left, right, left.size(), {&product, 1});
  return product;
}

inline void add_scaled(std::span<float> sum, Span<float> values, float factor) {
  for (size_t index = 0; index < sum.size(); ++index) sum[index] += factor * values[index];
}

// `to` has as many rows as `from` has columns, and the other way round.
void transpose(const Matrix& from, Matrix& to);

// Makes the rows from `begin` to before `end` unit vectors, each at right angles to all before it. The earlier rows are
// so already, and there are no more rows than columns. It cannot be cancelled, so pass a few rows at a time.
void orthonormalize(Matrix& matrix, size_t begin, size_t end);

// Scales to length 1, unless all are zero.
void normalize(std::span<float> values);

}  // namespace influence
