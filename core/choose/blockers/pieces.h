// Sampled worlds, cut into pieces that meet only at the sources. Blocking a node changes just the pieces that hold it.
#pragma once

#include "core/base/lists.h"

namespace influence {

// Numbers the nodes that a question touches. It depends on the threads' timing, so it must never break a tie.
using PlaceIndex = uint32_t;

// A piece's members are numbered from 0, which stands for all the sources.
struct Pieces {
  struct Piece {
    uint32_t first, size;  // among the members
    double weight;         // of its world; 1 on average
  };

  Vec<Piece> pieces;
  Vec<PlaceIndex> places;  // by member
  Lists<uint32_t> arcs;    // by member: the numbers of those that its live edges lead to
  Vec<float> delays;       // by arc, as shares of the deadline; empty without one

  void append(const Pieces& other) {
    const uint32_t members = Lists<uint32_t>::checked_offset(places.size());
    const uint32_t arc_count = Lists<uint32_t>::checked_offset(arcs.values.size());
    for (const Piece& piece : other.pieces) pieces.push_back({piece.first + members, piece.size, piece.weight});
    for (const uint32_t end : Span<uint32_t>(other.arcs.offsets).subspan(1)) arcs.offsets.push_back(end + arc_count);
    places.insert(places.end(), other.places.begin(), other.places.end());
    arcs.values.insert(arcs.values.end(), other.arcs.values.begin(), other.arcs.values.end());
    delays.insert(delays.end(), other.delays.begin(), other.delays.end());
  }
};

}  // namespace influence
