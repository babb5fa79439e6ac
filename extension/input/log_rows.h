// The arguments `actions` and `item_features` of a function that has a model. Features are in the model's numbers.
#pragma once

#include "core/evidence/history.h"
#include "core/model/model.h"
#include "extension/postgres/call.h"

namespace influence::pg {

struct LogRows {
  // `first_nodes` keep their numbers, and any others follow by ascending id. Actions after `as_of` are left out. A
  // model without features needs no `item_features`.
  LogRows(const Call& call, const Model& model, const IdDictionary& first_nodes, double as_of, bool with_shares);

  IdDictionary other_nodes;
  IdDictionary items;
  ActionLog log;
  Catalog catalog;
  Vec<Referral> referrals;  // between the nodes of `log`
  double end = 0;           // `as_of`, or else the time of the latest action
  size_t skipped_rows = 0;
};

}  // namespace influence::pg
