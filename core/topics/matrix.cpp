#include "core/topics/matrix.h"

#include <Eigen/Core>

namespace influence {

void inner_products(Span<float> left, Span<float> right, size_t length, std::span<float> products) {
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto columns = static_cast<Eigen::Index>(length);
  const Eigen::Map<const Rows> left_rows(left.data(), static_cast<Eigen::Index>(left.size() / length), columns);
  const Eigen::Map<const Rows> right_rows(right.data(), static_cast<Eigen::Index>(right.size() / length), columns);
  Eigen::Map<Rows>(products.data(), left_rows.rows(), right_rows.rows()).noalias() = left_rows * right_rows.transpose();
}

void normalize(std::span<float> values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  if (squares == 0) return;
  const double length = std::sqrt(squares);
  for (float& value : values) value = static_cast<float>(value / length);
}

}  // namespace influence
