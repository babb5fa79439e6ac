// What blocking each node would save in a sample, kept current as nodes are blocked and released.
//
// A node saves what it dominates (Xie, Zhang, Wang, Lin and Zhang, 2023). Only the pieces that hold a changed node are
// looked at again. All amounts are sums over the worlds.
#pragma once

#include <utility>

#include "core/choose/blockers/dominators.h"

namespace influence {

class Savings {
 public:
  struct Account {
    double sure = 0;     // what it dominates: its saving, or under a deadline a lower bound on that
    double carried = 0;  // what it is on the first route to: an upper bound
    double squares = 0;  // of the parts of `sure`
    uint32_t parts = 0;  // the members that carry anything
    bool has_risen = false;
  };

  // `values` are by place. The arguments must outlive it.
  Savings(const Pieces& pieces, Span<double> values);

  const Account& operator[](PlaceIndex place) const { return accounts_[place]; }

  // The value that is reached beyond the sources.
  double left() const { return left_; }
  // In the budget's units.
  double work() const;

  void set_blocked(Span<PlaceIndex> places, bool is_blocked);
  // Under a deadline, this includes the nodes that blocking it only makes too late.
  double exact_saving(PlaceIndex place);

  // Calls visit(place) for those whose accounts may have risen since the last call.
  template <class Visit>
  void take_risen(const Visit& visit) {
    for (const PlaceIndex place : risen_) {
      checkpoint();
      accounts_[place].has_risen = false;
      visit(place);
    }
    risen_.clear();
  }

 private:
  struct Share {
    double sure = 0, carried = 0;

    bool operator==(const Share&) const = default;
  };

  void repair(uint32_t number);
  void book(PlaceIndex place, const Share& before, const Share& after);

  const Pieces& pieces_;
  Span<double> values_;
  Lists<uint32_t> holders_;  // by place: the ascending pieces, once for each member
  Vec<uint8_t> blocked_;
  Vec<Account> accounts_;
  Vec<Share> shares_;  // by member; that of member 0 is the whole piece's
  Vec<Share> fresh_;
  Vec<PlaceIndex> risen_;
  Vec<uint8_t> is_stale_;  // by piece
  Dominators dominators_;
  double left_ = 0, members_seen_ = 0;
};

}  // namespace influence
