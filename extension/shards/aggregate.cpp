// The aggregate calt_shard_statistics. As an aggregate it gets its rows from the query that calls it, with that query's
// privileges, and postgres_fdw runs it where the rows are.
#include "core/evidence/shard_rows.h"
#include "extension/input/values.h"
#include "extension/postgres/encoding.h"
#include "extension/shards/bytea_query.h"

namespace influence::pg {
namespace {

enum Argument : uint8_t { kState, kRequest, kNode, kItem, kTime };

class Gathering {
 public:
  explicit Gathering(FunctionCallInfo fcinfo)
      : decoders_{decoder(fcinfo, kNode, ValueKind::kId, "node"), decoder(fcinfo, kItem, ValueKind::kId, "item"),
                  decoder(fcinfo, kTime, ValueKind::kTime, "acted_at")},
        rows_(request(fcinfo)) {}

  void add(FunctionCallInfo fcinfo) {
    pg_call([&] {
      for (size_t column = 0; column < row_.size(); ++column) {
        decoders_[column].decode(PG_GETARG_DATUM(kNode + column), PG_ARGISNULL(kNode + column), row_[column]);
      }
    });
    rows_.add(row_[0].id, row_[1].id, row_[2].number);
  }

  Bytes answer() { return std::move(rows_).answer(); }

 private:
  static std::string_view request(FunctionCallInfo fcinfo) {
    if (PG_ARGISNULL(kRequest))
      throw Error(Fault::kNullArgument, "request cannot be NULL", "Only calt_train makes requests.");
    return pg_call([&] { return text_view(PG_GETARG_DATUM(kRequest)); });
  }

  static ValueDecoder decoder(FunctionCallInfo fcinfo, int argument, ValueKind kind, const char* name) {
    return {kind, pg_call([&] { return get_fn_expr_argtype(fcinfo->flinfo, argument); }),
            "column " + quote(name) + " of actions"};
  }

  std::array<ValueDecoder, 3> decoders_;
  std::array<Value, 3> row_;
  ShardRows rows_;
};

// Lives in the aggregate's memory context, and deletes its `arg`, a Gathering, when that context goes.
using State = MemoryContextCallback;

// Null before the first row.
State* state_of(FunctionCallInfo fcinfo, MemoryContext& context) {
  if (pg_call([&] { return AggCheckCallContext(fcinfo, &context); }) != AGG_CONTEXT_AGGREGATE) {
    throw Error(Fault::kUnsupported, "calt_shard_statistics runs only as a plain aggregate",
                "Call calt_train instead.");
  }
  return PG_ARGISNULL(kState) ? nullptr : reinterpret_cast<State*>(PG_GETARG_POINTER(kState));
}

Datum add_row(FunctionCallInfo fcinfo) {
  MemoryContext context = nullptr;
  State* state = state_of(fcinfo, context);
  if (state == nullptr) {
    pg_call([&] {
      state = static_cast<State*>(MemoryContextAllocZero(context, sizeof(State)));
      state->func = [](void* gathering) { delete static_cast<Gathering*>(gathering); };
      MemoryContextRegisterResetCallback(context, state);
    });
    state->arg = new Gathering(fcinfo);
  }
  static_cast<Gathering*>(state->arg)->add(fcinfo);
  return PointerGetDatum(state);
}

Datum finish(FunctionCallInfo fcinfo) {
  MemoryContext context = nullptr;
  State* state = state_of(fcinfo, context);
  if (state == nullptr) PG_RETURN_NULL();
  const std::unique_ptr<Gathering> gathering(static_cast<Gathering*>(std::exchange(state->arg, nullptr)));
  return bytes_datum(gathering->answer());
}

}  // namespace

INFLUENCE_EXPORT(calt_shard_add_row, add_row);
INFLUENCE_EXPORT(calt_shard_finish, finish);

}  // namespace influence::pg
