#pragma once

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <functional>
#include <iterator>

#include "core/base/parallel.h"

namespace influence {

// A sort for ranges whose length the data decides: it can be cancelled.
template <class Range, class Less = std::less<>>
void sort_cancellably(Range&& range, Less less = {}) {
  boost::sort::pdqsort(std::begin(range), std::end(range), [&](const auto& left, const auto& right) {
    checkpoint();
    return less(left, right);
  });
}

template <class Vector>
void sort_unique(Vector& values) {
  sort_cancellably(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

}  // namespace influence
