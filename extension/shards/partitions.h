// Finds the parts of a log that can compute their own statistics: partitions on postgres_fdw, or Citus's workers.
#pragma once

#include "extension/input/log_sources.h"

namespace influence::pg {

// Citus asks a worker on a new connection each time, with a new snapshot. So its answer starts with a digest of its
// rows.
inline constexpr size_t kDigestBytes = 32;

struct Partition {
  enum Kind : uint8_t { kLocal, kForeign, kCitusWorker };

  std::string name;
  std::string query;  // the answer to the request $1. For a Citus worker, a second row says why it failed
  Kind kind;
};

// None unless `actions` names a table with parts on other servers, and asking them gives the caller what reading it
// would.
std::vector<Partition> find_partitions(const Call& call, const ActionSource& actions);

// Tells the user why the parts are not asked after all.
void notify_unsharded(const std::string& reason);

}  // namespace influence::pg
