// The sources that describe an action log.
#pragma once

#include "core/evidence/action_collector.h"
#include "core/evidence/catalog.h"
#include "core/evidence/times.h"
#include "extension/input/row_source.h"

namespace influence::pg {

// The argument `actions`.
class ActionSource : public RowSource {
 public:
  explicit ActionSource(const Call& call)
      : RowSource(call, "actions", {{"node"}, {"item"}, {"acted_at", ValueKind::kTime}}) {}

  // Leaves out the actions after `until`.
  void read_into(ActionCollector& collector, double until = std::numeric_limits<double>::infinity()) const {
    read([&](Row row) {
      const std::optional<double>& time = row[2].number;
      if (time && *time > until) {
        require_plausible_time(*time);  // or a log in milliseconds would pass for an empty one
      } else {
        collector.add(row[0].id, row[1].id, time);
      }
    });
  }
};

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
