#include "extension/text/stemmer.h"

#include <algorithm>

#include "core/base/error.h"
#include "extension/postgres/encoding.h"

extern "C" {
#include <catalog/pg_ts_dict.h>
}

namespace influence::pg {
namespace {

// The built-in parser, and its token types as ts_token_type('default') lists them.
constexpr Oid kDefaultParser = 3722;
enum TokenType : uint8_t { kAsciiWord = 1, kWord = 2, kWordWithDigits = 3 };

TokenType token_type(std::string_view word) {
  // A stemmer would take the end off a term such as M&S.
  if (word.find_first_of("0123456789+#&") != std::string_view::npos) return kWordWithDigits;
  return std::ranges::any_of(word, [](char byte) { return IS_HIGHBIT_SET(byte); }) ? kWord : kAsciiWord;
}

// The first dictionary that knows the word decides, as in to_tsvector. For use inside pg_call.
const char* look_up(Oid configuration, TokenType type, const char* word) {
  const TSConfigCacheEntry* entry = lookup_ts_config_cache(configuration);
  for (int index = 0; type < entry->lenmap && index < entry->map[type].len; ++index) {
    TSDictionaryCacheEntry* dictionary = lookup_ts_dictionary_cache(entry->map[type].dictIds[index]);
    DictSubState phrase{};
    const auto* lexemes = reinterpret_cast<const TSLexeme*>(
        DatumGetPointer(FunctionCall4(&dictionary->lexize, PointerGetDatum(dictionary->dictData), PointerGetDatum(word),
                                      Int32GetDatum(strlen(word)), PointerGetDatum(&phrase))));
    if (lexemes == nullptr) continue;
    if (lexemes->lexeme == nullptr) break;
    if ((lexemes->flags & TSL_FILTER) == 0) return lexemes->lexeme;
    word = lexemes->lexeme;
  }
  return "";
}

Oid find_configuration(const std::optional<std::string>& language) {
  if (!language) return pg_call([] { return getTSCurrentConfig(true); });
  const Oid found = pg_call([&] {
    List* parts = NIL;
    const bool is_name = SplitIdentifierString(server_cstring(*language), '.', &parts) && parts != NIL;
    if (!is_name || list_length(parts) > 2) return InvalidOid;
    return get_ts_config_oid(textToQualifiedNameList(cstring_to_text(server_cstring(*language))), true);
  });
  if (found != InvalidOid) return found;
  throw Error(Fault::kInvalidArgument, "language " + quote(*language) + " is not a text search configuration",
              "Pass one from SELECT cfgname FROM pg_ts_config, such as 'english', 'russian' or 'simple'.");
}

// For use inside pg_call.
const char* qualified_name(Oid configuration) {
  HeapTuple row = SearchSysCache1(TSCONFIGOID, ObjectIdGetDatum(configuration));
  if (row == nullptr) elog(ERROR, "cache lookup failed for text search configuration %u", configuration);
  const auto* form = reinterpret_cast<Form_pg_ts_config>(GETSTRUCT(row));
  const char* name = quote_qualified_identifier(get_namespace_name(form->cfgnamespace), NameStr(form->cfgname));
  ReleaseSysCache(row);
  return name;
}

// A configuration names no language, but the options of its dictionaries do. For use inside pg_call.
Casing casing_of(Oid configuration) {
  const TSConfigCacheEntry* entry = lookup_ts_config_cache(configuration);
  bool is_turkish = false;
  for (int index = 0; kWord < entry->lenmap && index < entry->map[kWord].len; ++index) {
    HeapTuple row = SearchSysCache1(TSDICTOID, ObjectIdGetDatum(entry->map[kWord].dictIds[index]));
    if (row == nullptr) elog(ERROR, "cache lookup failed for a text search dictionary");
    bool is_null = false;
    const Datum options = SysCacheGetAttr(TSDICTOID, row, Anum_pg_ts_dict_dictinitoption, &is_null);
    is_turkish |= !is_null && strcasestr(TextDatumGetCString(options), "turkish") != nullptr;
    ReleaseSysCache(row);
  }
  return is_turkish ? Casing::kTurkish : Casing::kCommon;
}

}  // namespace

Stemmer::Stemmer(const std::optional<std::string>& language)
    : configuration_(find_configuration(language)),
      language_(pg_string([&] { return qualified_name(configuration_); })),
      casing_(pg_call([&] { return casing_of(configuration_); })),
      scratch_(pg_call(
          [] { return AllocSetContextCreate(CurrentMemoryContext, "pg_influence stem", ALLOCSET_DEFAULT_SIZES); })) {
  if (pg_call([&] { return lookup_ts_config_cache(configuration_)->prsId; }) != kDefaultParser) {
    throw Error(Fault::kUnsupported, "language " + quote(language_) + " has a parser of its own",
                "Split the texts with that parser in the query, and pass language => 'simple'.");
  }
}

std::string Stemmer::stem(std::string_view word) const { return stem_of_form(normalize(word), word); }

std::string Stemmer::unnormalized_stem(std::string_view word) const { return stem_of_form(word, word); }

std::string Stemmer::stem_of_form(std::string_view form, std::string_view word) const {
  if (!has_word_length(form)) return {};
  const std::string lower = lower_case(form, casing_);
  return pg_string([&] {
    MemoryContextReset(scratch_);
    MemoryContext context = MemoryContextSwitchTo(scratch_);
    // An encoding may have a letter and lack its folded form.
    const std::string_view spelled = server_can_spell(lower) ? lower : word;
    const std::string_view stem = look_up(configuration_, token_type(spelled), server_cstring(spelled));
    MemoryContextSwitchTo(context);
    return stem;
  });
}

}  // namespace influence::pg
