#include "core/forecast/adopter.h"

#include "core/base/sort.h"

namespace influence {

void keep_likeliest(Vec<Adopter>& adopters, size_t k) {
  const auto is_likelier = [](const Adopter& left, const Adopter& right) {
    return left.probability != right.probability ? left.probability > right.probability : left.node < right.node;
  };
  const size_t kept = std::min(k, adopters.size());
  std::ranges::nth_element(adopters, adopters.begin() + static_cast<ptrdiff_t>(kept), is_likelier);
  adopters = Vec<Adopter>(adopters.begin(), adopters.begin() + static_cast<ptrdiff_t>(kept));
  sort_cancellably(adopters, is_likelier);
}

}  // namespace influence
