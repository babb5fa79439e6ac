#include "extension/input/values.h"

#include <cmath>

#include "extension/postgres/encoding.h"

namespace influence::pg {
namespace {

constexpr double kUnixToPostgresEpoch = static_cast<double>(POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * USECS_PER_DAY;

std::string_view spell_uuid(const pg_uuid_t& uuid, Id::Buffer& buffer) {
  char* next = buffer.data();
  for (int byte = 0; byte < UUID_LEN; ++byte) {
    if (byte == 4 || byte == 6 || byte == 8 || byte == 10) *next++ = '-';
    *next++ = "0123456789abcdef"[uuid.data[byte] >> 4];
    *next++ = "0123456789abcdef"[uuid.data[byte] & 15];
  }
  return {buffer.data(), buffer.size()};
}

Span<float> elements(Datum datum) {
  ArrayType* array = DatumGetArrayTypeP(datum);
  if (array_contains_nulls(array)) return {};
  return {reinterpret_cast<const float*>(ARR_DATA_PTR(array)),
          static_cast<size_t>(ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)))};
}

}  // namespace

ValueDecoder::ValueDecoder(ValueKind kind, Oid type, const std::string& what)
    : kind_(kind),
      type_(pg_call([&] { return getBaseType(type); })),
      is_integer_(type_ == INT2OID || type_ == INT4OID || type_ == INT8OID) {
  char category = 0;
  pg_call([&] {
    bool unused = false;
    get_type_category_preferred(type_, &category, &unused);
    getTypeOutputInfo(type_, &output_function_, &unused);
  });
  const bool is_text = category == TYPCATEGORY_STRING || category == TYPCATEGORY_ENUM;
  const bool is_number = is_integer_ || type_ == NUMERICOID || type_ == FLOAT4OID || type_ == FLOAT8OID;
  const auto require = [&](bool suitable, const char* types) {
    if (suitable) return;
    throw Error(Fault::kWrongType, what + " has type " + pg_string([&] { return format_type_be(type); }),
                std::string("Cast it to ") + types + ".");
  };
  switch (kind) {
    case ValueKind::kId:
      require(is_integer_ || is_text || type_ == NUMERICOID || type_ == UUIDOID,
              "an integer, numeric, text or uuid type");
      break;
    case ValueKind::kNumber:
      require(is_number, "float8");
      break;
    case ValueKind::kTime:
      require(is_number || type_ == TIMESTAMPOID || type_ == TIMESTAMPTZOID || type_ == DATEOID,
              "timestamptz, timestamp, date or a number of seconds");
      break;
    case ValueKind::kFlag:
      require(type_ == BOOLOID || is_integer_, "boolean");
      break;
    case ValueKind::kText:
      require(is_text, "text");
      break;
    case ValueKind::kVector:
      require(type_ == FLOAT4ARRAYOID, "real[]");
      break;
  }
}

int64_t ValueDecoder::integer(Datum datum) const {
  return type_ == INT4OID ? DatumGetInt32(datum) : type_ == INT8OID ? DatumGetInt64(datum) : DatumGetInt16(datum);
}

double ValueDecoder::number(Datum datum) const {
  if (is_integer_) return static_cast<double>(integer(datum));
  if (type_ == FLOAT4OID) return DatumGetFloat4(datum);
  return DatumGetFloat8(type_ == FLOAT8OID ? datum : DirectFunctionCall1(numeric_float8_no_overflow, datum));
}

// A timestamp without time zone and a date count as UTC, so that no setting changes a delay.
double ValueDecoder::time(Datum datum) const {
  if (type_ == DATEOID) {
    const DateADT days = DatumGetDateADT(datum);
    return DATE_NOT_FINITE(days) ? days * HUGE_VAL : static_cast<double>(days) * USECS_PER_DAY + kUnixToPostgresEpoch;
  }
  if (type_ != TIMESTAMPOID && type_ != TIMESTAMPTZOID) return number(datum) * USECS_PER_SEC;
  const Timestamp stamp = DatumGetTimestamp(datum);
  return static_cast<double>(stamp) * (TIMESTAMP_NOT_FINITE(stamp) ? HUGE_VAL : 1) + kUnixToPostgresEpoch;
}

std::string_view ValueDecoder::text(Datum datum, Id::Buffer& buffer) const {
  const auto to_utf8 = kind_ == ValueKind::kText ? prose_to_utf8 : server_to_utf8;
  switch (type_) {
    case TEXTOID:
    case VARCHAROID:
      return to_utf8(text_view(datum));
    case BPCHAROID: {
      const std::string_view padded = text_view(datum);
      return to_utf8(padded.substr(0, padded.find_last_not_of(' ') + 1));
    }
    case NUMERICOID:
      return numeric_normalize(DatumGetNumeric(datum));
    case UUIDOID:
      return spell_uuid(*DatumGetUUIDP(datum), buffer);
    default:
      return to_utf8(OidOutputFunctionCall(output_function_, datum));
  }
}

void ValueDecoder::decode(Datum datum, bool is_null, Value& value) const {
  if (is_null) {
    value = {};
    return;
  }
  switch (kind_) {
    case ValueKind::kId:
      value.id = is_integer_ ? Id::of(integer(datum)) : Id::of(text(datum, value.buffer), value.buffer);
      break;
    case ValueKind::kNumber:
      value.number = number(datum);
      break;
    case ValueKind::kTime:
      value.number = time(datum);
      break;
    case ValueKind::kFlag:
      value.number = (is_integer_ ? integer(datum) != 0 : DatumGetBool(datum)) ? 1 : 0;
      break;
    case ValueKind::kText:
      value.text = text(datum, value.buffer);
      break;
    case ValueKind::kVector:
      value.vector = elements(datum);
      break;
  }
}

}  // namespace influence::pg
