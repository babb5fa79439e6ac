// pg_influence_add_arguments(function, arguments), which only exists while an update script runs.
//
// No DDL gives a function more arguments, and dropping it would drop users' views. But a view stores only the arguments
// that it passes, and the planner fills in the defaults. So the function's row is widened where it is, under its OID.
#include "extension/catalog/members.h"

namespace influence::pg {
namespace {

// Everything here is for use inside pg_call.

Oid own_function(const char* name) {
  const Oid function = find_member(CurrentExtensionObject, ProcedureRelationId, PROCNAMEARGSNSP, name);
  if (function == InvalidOid) elog(ERROR, "the extension has no function named %s", name);
  return function;
}

void run_ddl(const char* statement) {
  if (SPI_execute(statement, false, 0) != SPI_OK_UTILITY) elog(ERROR, "could not run %s", statement);
}

char* deparse(PGFunction printer, Oid function) {
  return TextDatumGetCString(DirectFunctionCall1(printer, ObjectIdGetDatum(function)));
}

int required_arguments(HeapTuple function) {
  const auto* form = reinterpret_cast<Form_pg_proc>(GETSTRUCT(function));
  return form->pronargs - form->pronargdefaults;
}

void copy_arguments(Oid from, Oid to) {
  Relation functions = table_open(ProcedureRelationId, RowExclusiveLock);
  HeapTuple wide = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(from));
  HeapTuple narrow = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(to));
  if (required_arguments(wide) != required_arguments(narrow)) elog(ERROR, "an added argument needs a default");
  Datum values[Natts_pg_proc];
  bool nulls[Natts_pg_proc];
  bool replaces[Natts_pg_proc] = {};
  heap_deform_tuple(wide, RelationGetDescr(functions), values, nulls);
  for (const int column : {Anum_pg_proc_pronargs, Anum_pg_proc_pronargdefaults, Anum_pg_proc_proargtypes,
                           Anum_pg_proc_proargnames, Anum_pg_proc_proargdefaults}) {
    replaces[column - 1] = true;
  }
  CatalogTupleUpdate(functions, &narrow->t_self,
                     heap_modify_tuple(narrow, RelationGetDescr(functions), values, nulls, replaces));
  table_close(functions, RowExclusiveLock);
  CommandCounterIncrement();
}

Datum add_arguments(FunctionCallInfo fcinfo) {
  pg_call([&] {
    if (!creating_extension) elog(ERROR, "only an update script can add arguments");
    SPI_connect();
    const Oid function = own_function(TextDatumGetCString(PG_GETARG_DATUM(0)));
    // PostgreSQL parses the longer list as that of a passing function.
    run_ddl(psprintf("CREATE FUNCTION pg_influence_widened(%s%s%s) RETURNS void LANGUAGE sql AS ''",
                     deparse(pg_get_function_arguments, function), get_func_nargs(function) == 0 ? "" : ", ",
                     TextDatumGetCString(PG_GETARG_DATUM(1))));
    const Oid widened = own_function("pg_influence_widened");
    copy_arguments(widened, function);
    run_ddl(psprintf("DROP FUNCTION %s", format_procedure_qualified(widened)));
    // Replacing the function by itself records its dependencies on the new types.
    run_ddl(deparse(pg_get_functiondef, function));
    SPI_finish();
  });
  return 0;
}

}  // namespace

INFLUENCE_EXPORT(pg_influence_add_arguments, add_arguments);

}  // namespace influence::pg
