// Where processes put immutable arrays for each other.
#pragma once

#include <functional>
#include <string>

#include "core/base/frozen.h"

namespace influence {

class Shelf {
 public:
  using Bundle = std::vector<Frozen<char>>;

  // Arrays whose name starts with this are often wanted just once. They are shared only when they are wanted again.
  static constexpr std::string_view kPassing = "passing_";

  Shelf() = default;
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  virtual ~Shelf() = default;

  // The `count` arrays under this name. Unless some process has put them there, `make` makes them, and may call `share`
  // for other names.
  virtual Bundle share(const std::string& name, size_t count, const std::function<Bundle()>& make) = 0;
};

// Fills the arrays that `for_each_array(visit)` lists: from the shelf, or by `build`, which fills them itself. Without
// a shelf it just builds.
template <class ForEachArray>
void share_arrays(Shelf* shelf, const std::string& name, const ForEachArray& for_each_array,
                  const std::function<void()>& build) {
  if (shelf == nullptr) return build();
  size_t count = 0;
  for_each_array([&](const auto&) { ++count; });
  const Shelf::Bundle shared = shelf->share(name, count, [&] {
    build();
    Shelf::Bundle made;
    for_each_array([&](const auto& array) { made.emplace_back(array); });
    return made;
  });
  auto next = shared.begin();
  for_each_array([&]<class T>(Frozen<T>& array) { array = Frozen<T>(*next++); });
}

}  // namespace influence
