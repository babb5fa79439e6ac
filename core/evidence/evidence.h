// All that the learners know of a log. It adds up over items, so the log may be read in parts.
#pragma once

#include "core/evidence/overlaps.h"
#include "core/evidence/profiles.h"

namespace influence {

struct Evidence {
  Profiles profiles;
  Overlaps overlaps;
};

// What a part of the log is measured against.
struct Setting {
  const Graph& graph;
  const Catalog& catalog;
  double max_delay = kNoMaxDelay;
};

inline Evidence gather_evidence(const Setting& setting, const ActionLog& log) {
  return {profile_nodes(log, setting.catalog), find_overlaps(setting.graph, log, setting.max_delay)};
}

}  // namespace influence
