// The arguments `actions` and `item_features` of a function that checks a model, in that model's numbers.
#pragma once

#include "core/check/exposures.h"
#include "core/evidence/history.h"
#include "core/graph/id_collector.h"
#include "extension/postgres/call.h"

namespace influence::pg {

struct TestLog {
  // Actions after `as_of` are left out. A model without features needs no `item_features`.
  TestLog(const Call& call, const Model& model, double as_of = std::numeric_limits<double>::infinity(),
          bool with_shares = false);
  // Keeps the actors that the model does not know in `log` and in `referrals`, numbered after the model's nodes.
  struct WithOutsiders {};
  TestLog(const Call& call, const Model& model, WithOutsiders /*tag*/,
          double as_of = std::numeric_limits<double>::infinity(), bool with_shares = false);

  // The items with an action, and how many of them the model was trained on.
  struct ItemCounts {
    size_t items = 0;
    size_t trained = 0;
  };
  // Tells the user if there are any of the latter.
  ItemCounts count_items(const Model& model) const;

  IdCollector nodes;  // only with outsiders
  IdDictionary items;
  ActionLog log;
  Catalog catalog;
  Vec<Referral> referrals;  // between the nodes of `log`
  Vec<uint32_t> outsiders;  // by item: its actors that the model does not know
  double end = 0;           // `as_of`, or else the time of the latest action
  size_t skipped_rows = 0;
};

}  // namespace influence::pg
