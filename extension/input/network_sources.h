// The sources that describe a network.
#pragma once

#include "core/graph/network_builder.h"
#include "extension/input/row_source.h"

namespace influence::pg {

// The argument `edges`.
class EdgeSource : public RowSource {
 public:
  EdgeSource(const Call& call, bool with_weights);

  bool has_weights() const { return has_weights_; }
  void read_into(NetworkBuilder& builder) const;

 private:
  bool has_weights_;
};

// The argument `node_features`.
class InterestSource : public RowSource {
 public:
  explicit InterestSource(const Call& call) : RowSource(call, "node_features", {{"node"}, {"feature"}}) {}

  void read_into(NetworkBuilder& builder) const {
    read([&](Row row) { builder.add_interest(row[0].id, row[1].id); });
  }
};

}  // namespace influence::pg
