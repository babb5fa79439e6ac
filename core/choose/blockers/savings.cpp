#include "core/choose/blockers/savings.h"

namespace influence {

Savings::Savings(const Pieces& pieces, Span<double> values)
    : pieces_(pieces),
      values_(values),
      holders_(group_by_key<uint32_t>(static_cast<uint32_t>(values.size()),
                                      [&](const auto& add) {
                                        for (uint32_t number = 0; const Pieces::Piece& piece : pieces.pieces) {
                                          for (uint32_t member = 1; member < piece.size; ++member)
                                            add(pieces.places[piece.first + member], number);
                                          ++number;
                                        }
                                      })),
      blocked_(values.size()),
      accounts_(values.size()),
      shares_(pieces.places.size()),
      is_stale_(pieces.pieces.size()) {
  for (uint32_t number = 0; number < pieces.pieces.size(); ++number) repair(number);
}

double Savings::work() const { return dominators_.steps() + members_seen_; }

inline void Savings::book(PlaceIndex place, const Share& before, const Share& after) {
  Account& account = accounts_[place];
  account.sure += after.sure - before.sure;
  account.carried += after.carried - before.carried;
  account.squares += after.sure * after.sure - before.sure * before.sure;
  account.parts += static_cast<int>(after.carried > 0) - static_cast<int>(before.carried > 0);
  // Rounding must not leave a saving to a node that has none.
  if (account.parts == 0) account.sure = account.carried = account.squares = 0;
  if ((after.sure > before.sure || after.carried > before.carried) && !std::exchange(account.has_risen, true))
    risen_.push_back(place);
}

void Savings::repair(uint32_t number) {
  const Pieces::Piece& piece = pieces_.pieces[number];
  const PlaceIndex* places = &pieces_.places[piece.first];
  Share* shares = &shares_[piece.first];
  const Span<Dominators::Arrival> arrivals = dominators_.of(pieces_, piece, blocked_);
  fresh_.assign(piece.size, {});
  for (size_t position = arrivals.size(); position-- > 1;) {
    const auto [member, parent, dominator] = arrivals[position];
    const double value = piece.weight * values_[places[member]];
    fresh_[arrivals[dominator].member].sure += fresh_[member].sure += value;
    fresh_[arrivals[parent].member].carried += fresh_[member].carried += value;
  }
  left_ += fresh_[0].sure - std::exchange(shares[0], fresh_[0]).sure;
  for (uint32_t member = 1; member < piece.size; ++member) {
    checkpoint();
    if (fresh_[member] != shares[member])
      book(places[member], std::exchange(shares[member], fresh_[member]), fresh_[member]);
  }
  members_seen_ += piece.size;
}

void Savings::set_blocked(Span<PlaceIndex> places, bool is_blocked) {
  for (const PlaceIndex place : places) {
    blocked_[place] = static_cast<uint8_t>(is_blocked);
    for (const uint32_t number : holders_[place]) is_stale_[number] = 1;
  }
  for (const PlaceIndex place : places) {
    for (const uint32_t number : holders_[place]) {
      if (std::exchange(is_stale_[number], 0) != 0) repair(number);
    }
  }
}

double Savings::exact_saving(PlaceIndex place) {
  double saving = 0;
  blocked_[place] = 1;
  for (uint32_t previous = UINT32_MAX; const uint32_t number : holders_[place]) {
    if (std::exchange(previous, number) == number) continue;
    const Pieces::Piece& piece = pieces_.pieces[number];
    double reached = 0;
    for (const Dominators::Arrival& arrival : dominators_.of(pieces_, piece, blocked_).subspan(1))
      reached += values_[pieces_.places[piece.first + arrival.member]];
    saving += shares_[piece.first].sure - piece.weight * reached;
  }
  blocked_[place] = 0;
  return saving;
}

}  // namespace influence
