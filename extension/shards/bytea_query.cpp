#include "extension/shards/bytea_query.h"

#include "extension/postgres/encoding.h"
#include "extension/postgres/subtransaction.h"

namespace influence::pg {

Datum bytes_datum(const Bytes& bytes) {
  // Half of the largest value, since it travels in hexadecimal.
  if (bytes.size() > MaxAllocSize / 2 - 1024) {
    throw Error(Fault::kLimitExceeded, "a message to or from a shard exceeds 512 MB",
                "Use more partitions, or read the rows with actions => 'SELECT * FROM ...'.");
  }
  return pg_call([&] {
    return PointerGetDatum(cstring_to_text_with_len(bytes.empty() ? "" : bytes.data(), static_cast<int>(bytes.size())));
  });
}

std::vector<Bytes> read_column(const std::string& query, const Bytes& parameter) {
  std::vector<Bytes> column;
  run_read_only([&] {
    Datum argument = bytes_datum(parameter);
    pg_call([&] {
      Oid type = BYTEAOID;
      restrict_search_path();
      // Only a query that is not marked read-only may be an EXPLAIN, and only one that is keeps the call's snapshot.
      SPI_execute_with_args(server_cstring(query), 1, &type, &argument, nullptr, query.starts_with("SELECT"), 0);
    });
    for (uint64_t row = 0; row < SPI_processed; ++row) {
      bool is_null = true;
      const std::string_view bytes = pg_call([&] {
        const Datum value = SPI_getbinval(SPI_tuptable->vals[row], SPI_tuptable->tupdesc, 1, &is_null);
        return is_null ? std::string_view() : text_view(value);
      });
      if (!is_null) column.emplace_back(bytes.begin(), bytes.end());
    }
  });
  return column;
}

}  // namespace influence::pg
