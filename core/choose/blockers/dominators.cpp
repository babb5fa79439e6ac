#include "core/choose/blockers/dominators.h"

#include <utility>

namespace influence {

inline void Dominators::arrive(uint32_t from, uint32_t member) {
  if (positions_[member] != 0) {
    others_.emplace_back(from, positions_[member]);
    return;
  }
  positions_[member] = static_cast<uint32_t>(arrivals_.size());
  arrivals_.push_back({member, from, from});
}

void Dominators::lift() {
  for (bool moved = true; std::exchange(moved, false);) {
    for (auto [from, to] : others_) {
      checkpoint();
      uint32_t above = arrivals_[to].dominator;
      for (; above != 0 && from != above; ++steps_) {
        uint32_t& later = from > above ? from : above;
        later = arrivals_[later].dominator;
      }
      moved |= std::exchange(arrivals_[to].dominator, above) != above;
    }
    steps_ += others_.size();
  }
}

Span<Dominators::Arrival> Dominators::of(const Pieces& pieces, const Pieces::Piece& piece, Span<uint8_t> blocked) {
  arrivals_.assign(1, {});
  positions_.assign(piece.size, 0);
  others_.clear();
  float now = 0;
  for (uint32_t position = 0; position < arrivals_.size(); ++position) {
    checkpoint();
    const uint32_t from = piece.first + arrivals_[position].member;
    for (uint32_t arc = pieces.arcs.begin(from); arc < pieces.arcs.end(from); ++arc) {
      const uint32_t member = pieces.arcs.values[arc];
      if (blocked[pieces.places[piece.first + member]] != 0) continue;
      if (pieces.delays.empty()) {
        arrive(position, member);
      } else if (now + pieces.delays[arc] <= 1) {
        offers_.push_back({now + pieces.delays[arc], position, member});
        std::push_heap(offers_.begin(), offers_.end());
      }
    }
    for (; !offers_.empty() && position + 1 == arrivals_.size(); offers_.pop_back()) {
      std::pop_heap(offers_.begin(), offers_.end());
      now = offers_.back().time;
      arrive(offers_.back().from, offers_.back().member);
    }
  }
  steps_ += arrivals_.size() + others_.size();
  lift();
  return arrivals_;
}

}  // namespace influence
