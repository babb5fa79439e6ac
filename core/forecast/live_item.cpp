#include "core/forecast/live_item.h"

#include "core/base/sort.h"

namespace influence {

void order_actors(std::span<Event> actors) {
  const auto lot = [](const Event& event) { return scramble(std::bit_cast<uint64_t>(event.time + 0.0) + event.node); };
  sort_cancellably(actors, [&](const Event& left, const Event& right) {
    return left.time != right.time ? left.time < right.time : lot(left) < lot(right);
  });
}

}  // namespace influence
