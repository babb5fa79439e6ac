#include "extension/shards/bytea_query.h"

#include "extension/postgres/encoding.h"
#include "extension/postgres/subtransaction.h"

namespace influence::pg {
namespace {

// Every column passes for an integer. Should the query run here after all, the executor refuses the mismatch.
void hide_column_types(ParseState* parser, void* parameters) {
  makeParamList(0)->parserSetup(parser, parameters);
  parser->p_post_columnref_hook = [](ParseState*, ColumnRef*, Node* found) -> Node* {
    if (found == nullptr || !IsA(found, Var)) return nullptr;
    Var* column = castNode(Var, found);
    column->vartype = INT4OID;
    column->vartypmod = -1;
    column->varcollid = InvalidOid;
    return nullptr;
  };
}

}  // namespace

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

std::vector<Bytes> read_column(const std::string& query, const Bytes& parameter, ColumnTypes types) {
  std::vector<Bytes> column;
  run_read_only([&] {
    const Datum argument = bytes_datum(parameter);
    pg_call([&] {
      SPIExecuteOptions options{};
      options.params = makeParamList(1);
      options.params->params[0] = {argument, false, PARAM_FLAG_CONST, BYTEAOID};
      if (types == ColumnTypes::kRemote) options.params->parserSetup = hide_column_types;
      restrict_search_path();
      // Only a query that is not marked read-only may be an EXPLAIN, and only one that is keeps the call's snapshot.
      options.read_only = query.starts_with("SELECT");
      SPI_execute_extended(server_cstring(query), &options);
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
