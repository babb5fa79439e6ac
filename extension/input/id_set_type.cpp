// The casts to id_set. An id_set is stored as text, and parsed when a function reads it.
#include <utility>

#include "core/graph/id_set.h"
#include "extension/input/values.h"
#include "extension/postgres/encoding.h"

namespace influence::pg {
namespace {

// From one id or an array of ids. A NULL element is kept, so that the error comes from the function that reads the set.
Datum cast_to_id_set(FunctionCallInfo fcinfo) {
  Oid type = InvalidOid;
  ArrayIterator elements = pg_call([&]() -> ArrayIterator {
    type = getBaseType(get_fn_expr_argtype(fcinfo->flinfo, 0));
    if (!type_is_array(type)) return nullptr;
    type = get_element_type(type);
    return array_create_iterator(PG_GETARG_ARRAYTYPE_P(0), 0, nullptr);
  });
  const ValueDecoder decoder(ValueKind::kId, type, "an id in a set");

  std::string set;
  Value value;
  bool scalar_left = elements == nullptr;
  while (pg_call([&] {
    Datum datum = PG_GETARG_DATUM(0);
    bool is_null = false;
    if (elements != nullptr ? !array_iterate(elements, &datum, &is_null) : !std::exchange(scalar_left, false))
      return false;
    decoder.decode(datum, is_null, value);
    return true;
  })) {
    checkpoint();
    if (value.id) {
      append_to_id_set(set, *value.id);
    } else {
      set += set.empty() ? "NULL" : ", NULL";
    }
    require_memory(static_cast<double>(set.capacity()));
  }
  set = '{' + set + '}';
  return pg_call([&] { return CStringGetTextDatum(server_cstring(set)); });
}

}  // namespace

INFLUENCE_EXPORT(id_set_cast, cast_to_id_set);

}  // namespace influence::pg
