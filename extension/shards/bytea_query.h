// Our own queries, which take and return messages as bytea.
#pragma once

#include <vector>

#include "core/shards/wire.h"
#include "extension/postgres/api.h"

namespace influence::pg {

// A bytea. For use outside pg_call.
Datum bytes_datum(const Bytes& bytes);

// Runs a query whose $1 is a bytea, and returns its first column without the NULLs. Only pg_catalog is on its path.
std::vector<Bytes> read_column(const std::string& query, const Bytes& parameter = {});

}  // namespace influence::pg
