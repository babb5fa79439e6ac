#include "extension/postgres/result.h"

#include <cmath>

#include "extension/postgres/encoding.h"

namespace influence::pg {
namespace {

Datum integer_as_text(int64_t integer) {
  auto* value = static_cast<text*>(palloc(VARHDRSZ + MAXINT8LEN + 1));
  SET_VARSIZE(value, VARHDRSZ + pg_lltoa(integer, VARDATA(value)));
  return PointerGetDatum(value);
}

Datum text_as(Oid type, std::string_view utf8) {
  if (type == TEXTOID) {
    const std::string_view value = utf8_to_server(utf8);
    return PointerGetDatum(cstring_to_text_with_len(value.data(), static_cast<int>(value.size())));
  }
  Oid input = InvalidOid;
  Oid parameter = InvalidOid;
  getTypeInputInfo(type, &input, &parameter);
  return OidInputFunctionCall(input, server_cstring(utf8), parameter, -1);
}

Datum to_datum(const Cell& cell, Oid type) {
  using Kind = Cell::Kind;
  if (cell.kind == Kind::kNull) return 0;
  if (cell.kind == Kind::kText) return text_as(type, cell.text);
  if (cell.kind == Kind::kInteger && type == TEXTOID) return integer_as_text(cell.integer);
  if (cell.kind == Kind::kInteger && type == INT8OID) return Int64GetDatum(cell.integer);
  if (cell.kind == Kind::kReal && type == FLOAT8OID && std::isfinite(cell.real)) return Float8GetDatum(cell.real);
  if (cell.kind == Kind::kFlag && type == BOOLOID) return BoolGetDatum(cell.integer != 0);
  if (cell.kind == Kind::kInterval && type == INTERVALOID) {
    auto* interval = static_cast<Interval*>(palloc0(sizeof(Interval)));
    interval->time = cell.integer;
    return IntervalPGetDatum(interval);
  }
  elog(ERROR, "pg_influence computed a value that does not fit its column");
}

}  // namespace

Result::Result(FunctionCallInfo fcinfo) {
  pg_call([&] {
    auto* info = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
    if (info == nullptr || !IsA(info, ReturnSetInfo) || (info->allowedModes & SFRM_Materialize) == 0) {
      ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("this function returns a set of rows"),
              errhint("Call it in FROM."));
    }
    MemoryContext context = MemoryContextSwitchTo(info->econtext->ecxt_per_query_memory);
    if (get_call_result_type(fcinfo, nullptr, &description_) != TYPEFUNC_COMPOSITE) elog(ERROR, "not a row type");
    rows_ = tuplestore_begin_heap((info->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
    info->returnMode = SFRM_Materialize;
    info->setResult = rows_;
    info->setDesc = description_;
    MemoryContextSwitchTo(context);
    row_context_ = AllocSetContextCreate(context, "pg_influence row", ALLOCSET_SMALL_SIZES);
    values_ = static_cast<Datum*>(palloc(sizeof(Datum) * columns()));
    nulls_ = static_cast<bool*>(palloc(sizeof(bool) * columns()));
  });
}

void Result::add_row(Span<Cell> cells) {
  checkpoint();
  pg_call([&] {
    if (cells.size() < static_cast<size_t>(columns())) {
      ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("the pg_influence library is older than the extension's SQL declarations"),
              errhint("Install the release that the database was updated to, and reconnect."));
    }
    MemoryContext context = MemoryContextSwitchTo(row_context_);
    for (int column = 0; column < columns(); ++column) {
      nulls_[column] = cells[column].kind == Cell::Kind::kNull;
      values_[column] = to_datum(cells[column], TupleDescAttr(description_, column)->atttypid);
    }
    MemoryContextSwitchTo(context);
    tuplestore_putvalues(rows_, description_, values_, nulls_);
    MemoryContextReset(row_context_);
  });
}

}  // namespace influence::pg
