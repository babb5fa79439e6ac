// The sources that describe an action log.
#pragma once

#include "core/evidence/action_collector.h"
#include "core/evidence/catalog.h"
#include "extension/input/row_source.h"

namespace influence::pg {

// The argument `actions`.
class ActionSource : public RowSource {
 public:
  explicit ActionSource(const Call& call, bool with_referrers = false);

  bool has_referrers() const { return has_referrers_; }

  // Leaves out the actions after `until`.
  void read_into(ActionCollector& collector, double until = std::numeric_limits<double>::infinity()) const {
    read_into(collector, until, select());
  }
  // The same for a query from `select_from`.
  void read_into(ActionCollector& collector, double until, const std::string& query) const;

 private:
  bool has_referrers_;
};

// The argument `as_of` in microseconds, or infinity if it is NULL.
double read_end_of_log(const Call& call);

// The argument `item_features`.
class ItemFeatureSource : public RowSource {
 public:
  // Empty if the argument is NULL.
  static std::optional<ItemFeatureSource> open(const Call& call, bool with_shares);

  void read_into(CatalogCollector& collector) const;

 private:
  ItemFeatureSource(const Call& call, bool with_shares);

  bool has_shares_;
};

}  // namespace influence::pg
