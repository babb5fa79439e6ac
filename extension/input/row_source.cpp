#include "extension/input/row_source.h"

#include "extension/postgres/encoding.h"
#include "extension/postgres/subtransaction.h"

namespace influence::pg {
namespace {

constexpr const char* kRestrictedHint =
    "A materialized view is refreshed and restored without your search_path. Qualify every name with its schema.";

// Null if the text is not a name of one to three parts. For use inside pg_call.
RangeVar* parse_name(const char* source) {
  constexpr size_t kLongestKeyword = 6;
  const char* start = source + strspn(source, " \t\r\n");
  for (const char* keyword : {"select", "values"}) {
    if (pg_strncasecmp(start, keyword, kLongestKeyword) == 0 && strpbrk(start, "(*") != nullptr) return nullptr;
  }
  List* parts = NIL;
  if (*start == '(' || !SplitIdentifierString(pstrdup(start), '.', &parts) || parts == NIL) return nullptr;
  return makeRangeVarFromNameList(textToQualifiedNameList(cstring_to_text(start)));
}

// The statement without its semicolon, or null unless it is exactly one SELECT. For use inside pg_call.
const char* single_select(const char* source) {
  List* statements = raw_parser(source, RAW_PARSE_DEFAULT);
  if (list_length(statements) != 1) return nullptr;
  const auto* statement = linitial_node(RawStmt, statements);
  if (!IsA(statement->stmt, SelectStmt)) return nullptr;
  const char* start = source + statement->stmt_location;
  return statement->stmt_len == 0 ? start : pnstrdup(start, statement->stmt_len);
}

bool names(const std::string& found, const char* wanted) {
  return wanted != nullptr && (pg_strcasecmp(found.c_str(), wanted) == 0 ||
                               pg_strcasecmp(found.c_str(), (wanted + std::string("_id")).c_str()) == 0);
}

std::string quoted_name(const std::string& name) {
  return pg_string([&] { return quote_identifier(server_cstring(name)); });
}

}  // namespace

RowSource::RowSource(const Call& call, const char* argument, std::vector<Column> columns)
    : argument_(argument), columns_(std::move(columns)) {
  const std::string text = call.text(argument);
  std::vector<std::string> found;
  std::vector<Oid> types;
  run([&] {
    parse(text);
    const std::string everything = "SELECT * FROM " + from_;
    TupleDesc description = pg_call([&] {
      List* sources = SPI_plan_get_plan_sources(SPI_prepare(server_cstring(everything), 0, nullptr));
      return static_cast<CachedPlanSource*>(linitial(sources))->resultDesc;
    });
    for (int column = 0; column < description->natts; ++column) {
      found.push_back(pg_string([&] { return NameStr(TupleDescAttr(description, column)->attname); }));
      types.push_back(TupleDescAttr(description, column)->atttypid);
    }
  });
  find_columns(found, types);
}

void RowSource::parse(const std::string& text) {
  const char* source = pg_call([&] { return server_cstring(text); });
  if (const RangeVar* name = pg_call([&] { return parse_name(source); })) {
    if (name->schemaname == nullptr && InSecurityRestrictedOperation()) {
      throw Error(Fault::kInvalidArgument, argument_ + (" " + quote(text)) + " has no schema", kRestrictedHint);
    }
    relation_ = pg_call([&] { return RangeVarGetRelid(name, AccessShareLock, false); });
    from_ = description_ = pg_string([&] {
      const Oid schema = get_rel_namespace(relation_);
      return quote_qualified_identifier(isTempNamespace(schema) ? "pg_temp" : get_namespace_name(schema),
                                        get_rel_name(relation_));
    });
    return;
  }
  const char* select = pg_call([&] { return single_select(source); });
  if (select == nullptr) {
    throw Error(Fault::kInvalidArgument, argument_ + std::string(" is neither a name nor exactly one SELECT"),
                "Pass the name of a table or view, or a query such as 'SELECT * FROM my_table'.");
  }
  description_ = pg_string([&] { return select; });
  from_ = "(" + description_ + "\n) AS source";
}

void RowSource::find_columns(const std::vector<std::string>& found, const std::vector<Oid>& types) {
  const auto fail = [&](Fault fault, const std::string& problem) {
    std::string listed;
    std::string example;
    for (const std::string& name : found) listed += (listed.empty() ? "" : ", ") + quoted_name(name);
    for (const Column& column : columns_) {
      if (column.required) example += (example.empty() ? "... AS " : ", ... AS ") + std::string(column.name);
    }
    throw Error(fault, argument_ + (" " + problem) + "; its columns are: " + listed,
                "Name the columns in a query: " + std::string(argument_) + " => 'SELECT " + example + " FROM " +
                    (relation_ == InvalidOid ? "..." : description_) + "'.");
  };
  // In a table of (follower, followed, source), "source" means something else. So the two spellings do not mix.
  const auto has_name = [&](const char* wanted) {
    return std::ranges::any_of(found, [&](const std::string& name) { return names(name, wanted); });
  };
  const bool uses_other_names =
      std::ranges::any_of(columns_, [&](const Column& column) { return has_name(column.other_name); });
  for (const Column& column : columns_) {
    std::string& match = source_columns_.emplace_back();
    Oid type = InvalidOid;
    for (size_t index = 0; index < found.size(); ++index) {
      if (!names(found[index], column.name) && !names(found[index], column.other_name)) continue;
      if (!match.empty()) fail(Fault::kAmbiguousColumn, "has more than one column for " + quote(column.name));
      match = quoted_name(found[index]);
      type = types[index];
    }
    if (match.empty() && column.required) fail(Fault::kMissingColumn, "has no column " + quote(column.name));
    if (uses_other_names && column.other_name != nullptr && !has_name(column.other_name)) {
      fail(Fault::kAmbiguousColumn, "mixes " + quote(column.name) + " with another pair of names");
    }
    // Refuses a wrong type before any source is read. A vector is cast while it is read.
    if (type != InvalidOid && column.kind != ValueKind::kVector) column.decoder(type, argument_);
  }
}

std::string RowSource::select_from(const std::string& table) const {
  std::string list;
  for (size_t column = 0; column < columns_.size(); ++column) {
    if (has(column)) list += (list.empty() ? "" : ", ") + source_columns_[column] + " AS " + columns_[column].name;
  }
  return "SELECT " + list + " FROM " + table;
}

void RowSource::read(const std::string& query, const std::function<void(Row)>& visit) const {
  std::vector<bool> present(columns_.size());
  for (size_t column = 0; column < columns_.size(); ++column) present[column] = has(column);
  run([&] { stream_rows(query, columns_, present, argument_, visit); });
}

// PostgreSQL's error keeps its SQLSTATE, and gains a hint about the argument that caused it.
void RowSource::run(const std::function<void()>& body) const {
  try {
    run_read_only(body);
  } catch (const PostgresError& error) {
    ErrorData& data = *error.data;
    data.cursorpos = 0;  // a position in the source, which the client would mark in the outer statement
    if (data.hint != nullptr || ERRCODE_TO_CATEGORY(data.sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION) throw;
    data.hint = pg_call([&] {
      return InSecurityRestrictedOperation() && data.sqlerrcode == ERRCODE_UNDEFINED_TABLE
                 ? pstrdup(kRestrictedHint)
                 : psprintf(
                       "The argument %s takes the name of a table or view that you can read, or one SELECT that "
                       "writes nothing. Put an unusual name in double quotes.",
                       argument_);
    });
    throw;
  }
}

}  // namespace influence::pg
