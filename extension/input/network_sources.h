// The sources that describe a network.
#pragma once

#include "core/evidence/link_collector.h"
#include "core/model/feature_numbers.h"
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

// The argument `edges` in training, with the optional column linked_at.
class LinkSource : public RowSource {
 public:
  explicit LinkSource(const Call& call);

  // Leaves out the edges that were linked after `until`.
  void read_into(NetworkBuilder& builder, LinkCollector& links, double until) const;
};

// The argument `node_features`.
class InterestSource : public RowSource {
 public:
  explicit InterestSource(const Call& call, bool with_numbers = false);

  void read_into(NetworkBuilder& builder) const;
  // For a source `with_numbers`, whose optional columns are kFeatureNumbers.
  void read_into(NetworkBuilder& builder, FeatureNumbers& numbers) const;
};

}  // namespace influence::pg
