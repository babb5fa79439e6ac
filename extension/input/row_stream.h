// The rows of a query, decoded one at a time as the executor makes them.
#pragma once

#include <vector>

#include "extension/input/values.h"

namespace influence::pg {

// Found in any letter case, with or without "_id".
struct Column {
  const char* name;
  ValueKind kind = ValueKind::kId;
  bool required = true;
  const char* other_name = nullptr;

  ValueDecoder decoder(Oid type, const std::string& source_name) const {
    return {kind, type, "column " + quote(name) + " of " + source_name};
  }
};

// One value for each requested column, valid during the visit. A column that is absent is NULL.
using Row = Span<Value>;

// The rows of `query` decoded as `columns`, each of which is the query's next column if `present`. For use inside
// run_read_only.
void stream_rows(const std::string& query, Span<Column> columns, const std::vector<bool>& present,
                 const std::string& source_name, const std::function<void(Row)>& visit);

}  // namespace influence::pg
