// k-means for sparse points, by Euclidean distance.
#pragma once

#include "core/topics/bags.h"
#include "core/topics/matrix.h"

namespace influence {

struct Points {
  Bags coordinates;  // each by ascending axis
  uint32_t axes;

  uint32_t count() const { return coordinates.count(); }
  Bag operator[](uint32_t point) const { return coordinates[point]; }
};

// The squared distances from one point to others.
class Ruler {
 public:
  explicit Ruler(uint32_t axes) : dense_(axes) {}

  void start_at(Bag origin);
  // Exactly 0 for an equal point.
  float squared_distance(Bag point) const;

 private:
  Vec<float> dense_;
  Bag origin_;
  float origin_squares_ = 0;
};

// Greedy k-means++: points that are far apart, of which any prefix is a good start.
// Returns fewer than `count` if no other point is distinct from these.
Vec<uint32_t> spread_out(const Points& points, uint32_t count, uint64_t seed);

struct Assignment {
  uint32_t cluster;
  float squared_distance;  // from its centre
};

// Lloyd's iteration on `sample`, from centres at its points `starts`. Returns the centres as the columns of a matrix.
Matrix fit_centres(const Points& sample, Span<uint32_t> starts);

// Each point's nearest centre; the first, of several.
Vec<Assignment> assign_points(const Points& points, const Matrix& centres);

}  // namespace influence
