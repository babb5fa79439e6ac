// Who is reached in a piece, and whose blocking alone would cut each of them off.
//
// A search gives a tree of first arrivals. Each other arc then lifts its target to the nearest common ancestor of its
// ends, until nothing moves (Cooper, Harvey and Kennedy, 2001). Pieces are mostly trees, where that costs nothing.
#pragma once

#include "core/choose/blockers/pieces.h"

namespace influence {

class Dominators {
 public:
  // Positions count in order of arrival, and the sources are at 0.
  struct Arrival {
    uint32_t member;
    uint32_t parent;     // the position that it came from first
    uint32_t dominator;  // the last position that all its routes pass
  };

  // `blocked` is by place. The result lasts until the next call.
  Span<Arrival> of(const Pieces& pieces, const Pieces::Piece& piece, Span<uint8_t> blocked);

  // Members, arcs and steps up the tree, so far.
  double steps() const { return static_cast<double>(steps_); }

 private:
  struct Offer {
    float time;
    uint32_t from, member;

    bool operator<(const Offer& other) const { return time > other.time; }
  };

  void arrive(uint32_t from, uint32_t member);
  void lift();

  Vec<Arrival> arrivals_;
  Vec<uint32_t> positions_;                    // by member; 0 if not reached
  Vec<std::pair<uint32_t, uint32_t>> others_;  // the arcs outside the tree, between positions
  Vec<Offer> offers_;
  uint64_t steps_ = 0;
};

}  // namespace influence
