// The casts from citext to id_set. An implicit cast names its types, and citext may come and go at any time.
//
// The casts are members of pg_influence, which keeps them out of dumps. They record no dependency on citext, or
// dropping citext would drop pg_influence too. An event trigger removes them instead.
#include "extension/catalog/members.h"

namespace influence::pg {
namespace {

// Everything here is for use inside pg_call.

void create_cast(Oid extension, Oid source, Oid id_set, Oid function) {
  const char method = function == InvalidOid ? COERCION_METHOD_INOUT : COERCION_METHOD_FUNCTION;
#if PG_VERSION_NUM >= 160000
  const ObjectAddress cast =
      CastCreate(source, id_set, function, InvalidOid, InvalidOid, COERCION_CODE_IMPLICIT, method, DEPENDENCY_NORMAL);
#else
  const ObjectAddress cast = CastCreate(source, id_set, function, COERCION_CODE_IMPLICIT, method, DEPENDENCY_NORMAL);
#endif
  CommandCounterIncrement();
  // Inside a script, PostgreSQL has made it a member of that script's extension.
  deleteDependencyRecordsForClass(CastRelationId, cast.objectId, ExtensionRelationId, DEPENDENCY_EXTENSION);
  const ObjectAddress owner{ExtensionRelationId, extension, 0};
  recordDependencyOn(&cast, &owner, DEPENDENCY_EXTENSION);
  CommandCounterIncrement();
}

void keep_cast(Oid extension, Oid source, Oid id_set, Oid function) {
  if (get_cast_oid(source, id_set, true) == InvalidOid) create_cast(extension, source, id_set, function);
  const Oid cast = get_cast_oid(source, id_set, false);
  if (getExtensionOfObject(CastRelationId, cast) != extension) return;
  // Also for a cast that was there, since pg_upgrade records the dependency again.
  deleteDependencyRecordsForSpecific(CastRelationId, cast, DEPENDENCY_NORMAL, TypeRelationId, source);
}

void remove_casts_of_dropped_types(Oid id_set) {
  Relation casts = table_open(CastRelationId, RowExclusiveLock);
  SysScanDesc scan = systable_beginscan(casts, InvalidOid, false, nullptr, 0, nullptr);
  while (HeapTuple row = systable_getnext(scan)) {
    const auto* cast = reinterpret_cast<Form_pg_cast>(GETSTRUCT(row));
    if (cast->casttarget != id_set || SearchSysCacheExists1(TYPEOID, ObjectIdGetDatum(cast->castsource))) continue;
    deleteDependencyRecordsFor(CastRelationId, cast->oid, false);
    CatalogTupleDelete(casts, &row->t_self);
  }
  systable_endscan(scan);
  table_close(casts, RowExclusiveLock);
}

Datum follow_citext(FunctionCallInfo fcinfo) {
  pg_call([&] {
    PreventCommandIfReadOnly("id_set_follow_citext()");
    const Oid extension = getExtensionOfObject(ProcedureRelationId, fcinfo->flinfo->fn_oid);
    const Oid id_set = find_member(extension, TypeRelationId, TYPENAMENSP, "id_set");
    remove_casts_of_dropped_types(id_set);

    const Oid citext_extension = get_extension_oid("citext", true);
    if (citext_extension == InvalidOid) return;
    const Oid citext = find_member(citext_extension, TypeRelationId, TYPENAMENSP, "citext");
    if (citext == InvalidOid) return;
    keep_cast(extension, citext, id_set, InvalidOid);
    keep_cast(extension, get_array_type(citext), id_set,
              find_member(extension, ProcedureRelationId, PROCNAMEARGSNSP, "id_set_of"));
  });
  return 0;
}

}  // namespace

INFLUENCE_EXPORT(id_set_follow_citext, follow_citext);

}  // namespace influence::pg
