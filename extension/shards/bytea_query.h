// Our own queries, which take and return messages as bytea.
#pragma once

#include <vector>

#include "core/evidence/wire.h"
#include "extension/postgres/api.h"

namespace influence::pg {

// A bytea. For use outside pg_call.
Datum bytes_datum(const Bytes& bytes);

// postgres_fdw sends no expression over a domain, an enum or clashing collations to a server, although the query that
// it would send only names the columns. Where the query runs wholly there, kRemote hides their types from it.
enum class ColumnTypes : uint8_t { kLocal, kRemote };

// Runs a query whose $1 is a bytea, and returns its first column without the NULLs. Only pg_catalog is on its path.
std::vector<Bytes> read_column(const std::string& query, const Bytes& parameter = {},
                               ColumnTypes types = ColumnTypes::kLocal);

}  // namespace influence::pg
