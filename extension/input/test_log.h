// The arguments `actions` and `item_features` of a function that checks a model, in that model's numbers.
#pragma once

#include "extension/input/log_rows.h"

namespace influence::pg {

struct TestLog : LogRows {
  TestLog(const Call& call, const Model& model, double as_of = std::numeric_limits<double>::infinity(),
          bool with_shares = false);
  // Keeps the actors that the model does not know in `log` and in `referrals`, numbered after the model's nodes.
  struct WithOutsiders {};
  TestLog(const Call& call, const Model& model, WithOutsiders /*tag*/,
          double as_of = std::numeric_limits<double>::infinity(), bool with_shares = false);

  Id node_id(const Model& model, NodeId node) const {
    return node < model.nodes.size() ? model.nodes[node] : other_nodes[node - model.nodes.size()];
  }

  // The items with an action, and how many of them the model was trained on.
  struct ItemCounts {
    size_t items = 0;
    size_t trained = 0;
  };
  // Tells the user if there are any of the latter.
  ItemCounts count_items(const Model& model) const;

  Vec<uint32_t> outsiders;  // by item: its actors that the model does not know
};

}  // namespace influence::pg
