#include "core/forecast/live_item.h"

namespace influence {

void order_actors(std::span<Event> actors) {
  sort_by_time(actors,
               [](const Event& event) { return scramble(std::bit_cast<uint64_t>(event.time + 0.0) + event.node); });
}

}  // namespace influence
