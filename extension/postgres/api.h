// PostgreSQL's headers, and the one way to call into it.
#pragma once

// Before PostgreSQL's headers, whose macros rename the C library's functions.
#include <exception>
#include <functional>
#include <locale>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#pragma GCC visibility push(default)
extern "C" {
#include <postgres.h>

#include <access/genam.h>
#include <access/htup_details.h>
#include <access/table.h>
#include <access/tableam.h>
#include <access/xact.h>
#include <catalog/namespace.h>
#include <catalog/pg_db_role_setting.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_proc.h>
#include <catalog/pg_trigger.h>
#include <catalog/pg_ts_config.h>
#include <catalog/pg_type.h>
#include <commands/extension.h>
#include <commands/tablespace.h>
#include <commands/trigger.h>
#include <executor/executor.h>
#include <executor/spi.h>
#include <fmgr.h>
#include <funcapi.h>
#include <mb/pg_wchar.h>
#include <miscadmin.h>
#include <nodes/makefuncs.h>
#include <parser/parse_node.h>
#include <parser/parser.h>
#include <storage/fd.h>
#include <storage/lmgr.h>
#include <tcop/utility.h>
#include <tsearch/ts_cache.h>
#include <tsearch/ts_public.h>
#include <utils/acl.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/date.h>
#include <utils/datetime.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/numeric.h>
#include <utils/rel.h>
#include <utils/rls.h>
#include <utils/snapmgr.h>
#include <utils/syscache.h>
#include <utils/timestamp.h>
#include <utils/tuplestore.h>
#include <utils/uuid.h>
#include <utils/varlena.h>
#include <utils/wait_event.h>
}
#pragma GCC visibility pop

namespace influence::pg {

// A PostgreSQL error on its way through C++ frames. It must reach the boundary: nothing has been rolled back yet.
struct PostgresError {
  ErrorData* data;
};

namespace detail {
void guarded(void (*action)(void*), void* closure);
}

// Runs `action` and turns a PostgreSQL error into a PostgresError. An error jumps out of `action`, so it must not hold
// an object with a destructor while it calls PostgreSQL.
template <class Action>
auto pg_call(Action action) {
  using Result = decltype(action());
  if constexpr (std::is_void_v<Result>) {
    detail::guarded([](void* closure) { (*static_cast<Action*>(closure))(); }, &action);
  } else {
    static_assert(std::is_trivially_destructible_v<Result>);
    Result result{};
    pg_call([&] { result = action(); });
    return result;
  }
}

// The body of every SQL function: runs `body` and reports any exception as a PostgreSQL error.
Datum run_at_boundary(FunctionCallInfo fcinfo, Datum (*body)(FunctionCallInfo));

}  // namespace influence::pg

// Exports a SQL-callable C function. Most functions use INFLUENCE_FUNCTION instead.
#define INFLUENCE_EXPORT(name, body)                                                      \
  _Pragma("GCC visibility push(default)") extern "C" {                                    \
    PG_FUNCTION_INFO_V1(name);                                                            \
    Datum name(PG_FUNCTION_ARGS) { return influence::pg::run_at_boundary(fcinfo, body); } \
  }                                                                                       \
  _Pragma("GCC visibility pop") static_assert(true)
