#include "core/topics/matrix.h"

#include <Eigen/QR>

namespace influence {
namespace {

using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Float>
auto as_rows(std::span<Float> values, size_t length) {
  using Map = Eigen::Map<std::conditional_t<std::is_const_v<Float>, const Rows, Rows>>;
  return Map(values.data(), static_cast<Eigen::Index>(values.size() / length), static_cast<Eigen::Index>(length));
}

}  // namespace

void inner_products(Span<float> left, Span<float> right, size_t length, std::span<float> products) {
  as_rows(products, right.size() / length).noalias() = as_rows(left, length) * as_rows(right, length).transpose();
}

void transpose(const Matrix& from, Matrix& to) {
  as_rows(std::span(to.values), to.columns) = as_rows(std::span(from.values), from.columns).transpose();
}

void orthonormalize(Matrix& matrix, size_t begin, size_t end) {
  auto all = as_rows(std::span(matrix.values), matrix.columns).transpose();
  const auto earlier = all.leftCols(begin);
  auto fresh = all.middleCols(begin, end - begin);
  // The second pass removes what rounding has left of the earlier rows.
  for (int pass = 0; pass < (begin == 0 ? 1 : 2); ++pass) {
    fresh -= earlier * (earlier.transpose() * fresh);
    const Eigen::HouseholderQR<Eigen::MatrixXf> factors(fresh);
    fresh = factors.householderQ() * Eigen::MatrixXf::Identity(fresh.rows(), fresh.cols());
  }
}

void normalize(std::span<float> values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  if (squares == 0) return;
  const double length = std::sqrt(squares);
  for (float& value : values) value = static_cast<float>(value / length);
}

}  // namespace influence
