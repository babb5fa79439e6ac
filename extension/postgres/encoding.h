// C++ strings are UTF-8, whatever the database's encoding.
#pragma once

#include <climits>
#include <cstring>

#include "extension/postgres/api.h"

namespace influence::pg {

// For use inside pg_call. The result is the argument itself or lives in the current memory context.
inline std::string_view server_to_utf8(std::string_view text) {
  const char* converted = pg_server_to_any(text.data(), static_cast<int>(text.size()), PG_UTF8);
  return converted == text.data() ? text : converted;
}

// The same for prose, where a character that Unicode lacks becomes a space instead of an error.
inline std::string_view prose_to_utf8(std::string_view text) {
  const int encoding = GetDatabaseEncoding();
  if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII) return server_to_utf8(text);
  const Oid conversion = FindDefaultConversionProc(encoding, PG_UTF8);
  auto* source = reinterpret_cast<unsigned char*>(pnstrdup(text.data(), text.size()));
  const unsigned char* end = source + text.size();
  char* const result =
      static_cast<char*>(MemoryContextAllocHuge(CurrentMemoryContext, text.size() * MAX_CONVERSION_GROWTH + 1));
  char* next = result;
  for (*next = 0; source < end;) {
    const int length = static_cast<int>(std::min<size_t>(end - source, INT_MAX / MAX_CONVERSION_GROWTH - 1));
    source +=
        pg_do_encoding_conversion_buf(conversion, encoding, PG_UTF8, source, length,
                                      reinterpret_cast<unsigned char*>(next), length * MAX_CONVERSION_GROWTH + 1, true);
    next += std::strlen(next);
    if (source == end) break;
    source += pg_encoding_mblen(encoding, reinterpret_cast<const char*>(source));
    *next++ = ' ';
  }
  return {result, next};
}

inline std::string_view utf8_to_server(std::string_view text) {
  const char* converted = pg_any_to_server(text.data(), static_cast<int>(text.size()), PG_UTF8);
  return converted == text.data() ? text : converted;
}

// Whether utf8_to_server would succeed. For use inside pg_call.
inline bool server_can_spell(std::string_view text) {
  const int encoding = GetDatabaseEncoding();
  if (encoding == PG_UTF8 || encoding == PG_SQL_ASCII) return true;
  const int length = static_cast<int>(text.size());
  const int room = length * MAX_CONVERSION_GROWTH + 1;
  auto* source = reinterpret_cast<unsigned char*>(pnstrdup(text.data(), text.size()));
  return pg_do_encoding_conversion_buf(FindDefaultConversionProc(PG_UTF8, encoding), PG_UTF8, encoding, source, length,
                                       static_cast<unsigned char*>(palloc(room)), room, true) == length;
}

inline std::string_view text_view(Datum datum) {
  const text* value = DatumGetTextPP(datum);
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

inline char* server_cstring(std::string_view text) {
  const std::string_view converted = utf8_to_server(text);
  return pnstrdup(converted.data(), converted.size());
}

// A string that `produce` gets from PostgreSQL. For use outside pg_call.
template <class Produce>
std::string pg_string(const Produce& produce) {
  return std::string(pg_call([&] { return server_to_utf8(produce()); }));
}

}  // namespace influence::pg
