// Reads a log whose parts are on other servers.
#pragma once

#include "extension/input/log_sources.h"

namespace influence::pg {

struct ShardTraffic {
  size_t shards = 0;  // that had rows
  size_t bytes = 0;   // of the remote ones' answers
};

// Adds the rows up to `as_of`. Adds and returns nothing if `actions` has to be read in the ordinary way.
std::optional<ShardTraffic> read_shards(const Call& call, const ActionSource& actions, double as_of,
                                        ActionCollector& collector);

}  // namespace influence::pg
