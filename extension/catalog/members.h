// The catalog's headers, and an extension's objects by name.
#pragma once

#include "extension/postgres/api.h"

#pragma GCC visibility push(default)
extern "C" {
#include <catalog/dependency.h>
#include <catalog/indexing.h>
#include <catalog/pg_cast.h>
#include <catalog/pg_extension.h>
#include <utils/catcache.h>
#include <utils/regproc.h>
}
#pragma GCC visibility pop

namespace influence::pg {

// The extension's one object of this name, or InvalidOid. Users' objects of that name do not count, in any schema.
// `cache` is a system cache of `catalog` whose first key is the name. For use inside pg_call.
inline Oid find_member(Oid extension, Oid catalog, SysCacheIdentifier cache, const char* name) {
  Oid member = InvalidOid;
  CatCList* namesakes = SearchSysCacheList1(cache, CStringGetDatum(name));
  for (int index = 0; index < namesakes->n_members; ++index) {
    const Oid object = *reinterpret_cast<Oid*>(GETSTRUCT(&namesakes->members[index]->tuple));
    if (getExtensionOfObject(catalog, object) != extension) continue;
    if (member != InvalidOid) elog(ERROR, "the extension has several objects named %s", name);
    member = object;
  }
  ReleaseSysCacheList(namesakes);
  return member;
}

}  // namespace influence::pg
