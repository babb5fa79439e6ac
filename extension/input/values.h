// SQL values of many types as the few that the engine knows.
#pragma once

#include "core/graph/ids.h"
#include "extension/postgres/api.h"

namespace influence::pg {

enum class ValueKind : uint8_t { kId, kNumber, kTime, kFlag, kText, kVector };

// One decoded value. Its text lives in the memory context that was current when it was decoded.
struct Value {
  std::optional<Id> id;
  // A time is in microseconds since 1970 UTC, and a flag is 0 or 1.
  std::optional<double> number;
  std::optional<std::string_view> text;
  // From a real[]. Empty if an element is NULL.
  std::optional<Span<float>> vector;
  Id::Buffer buffer;
};

class ValueDecoder {
 public:
  // `what` names the column or argument in the error for an unsuitable type.
  ValueDecoder(ValueKind kind, Oid type, const std::string& what);

  // For use inside pg_call.
  void decode(Datum datum, bool is_null, Value& value) const;

 private:
  int64_t integer(Datum datum) const;
  double number(Datum datum) const;
  double time(Datum datum) const;
  std::string_view text(Datum datum, Id::Buffer& buffer) const;

  ValueKind kind_;
  Oid type_;
  Oid output_function_ = InvalidOid;
  bool is_integer_;
};

}  // namespace influence::pg
