// Finds the parts of a log that other servers can pack: partitions on postgres_fdw, or the shards of Citus's workers.
#pragma once

#include "extension/input/log_sources.h"

namespace influence::pg {

struct Partitions {
  // Gives each remote part's answer to the request $1. A Citus worker that fails gives a zero byte and then its reason.
  std::string query;
  bool is_citus = false;
  std::vector<std::string> local_tables;  // with the rest of the rows
};

// None unless `actions` names a table with parts on other servers, and the caller may read all their rows.
std::optional<Partitions> find_partitions(const Call& call, const ActionSource& actions);

// Tells the user why the parts are not asked after all.
void notify_unsharded(const std::string& reason);

}  // namespace influence::pg
