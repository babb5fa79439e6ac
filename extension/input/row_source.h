// A source of rows: the name of a table or view, or one SELECT, read as the caller.
#pragma once

#include <vector>

#include "extension/input/row_stream.h"
#include "extension/postgres/call.h"

namespace influence::pg {

class RowSource {
 public:
  // Finds the columns in the source that the text argument names, without reading it.
  RowSource(const Call& call, const char* argument, std::vector<Column> columns);

  bool has(size_t column) const { return !source_columns_[column].empty(); }
  const char* argument() const { return argument_; }
  // The schema-qualified name or the query, for provenance.
  const std::string& description() const { return description_; }
  // InvalidOid for a query.
  Oid relation() const { return relation_; }

  // A SELECT of the requested columns that exist, under their standard names.
  std::string select() const { return select_from(from_); }
  // The same from another table with these columns, such as a partition.
  std::string select_from(const std::string& table) const;

  // Streams the rows. Every read in one call sees the same snapshot.
  void read(const std::function<void(Row)>& visit) const { read(select(), visit); }
  // The same for a query of ours that wraps `select()` and keeps its columns.
  void read(const std::string& query, const std::function<void(Row)>& visit) const;

 private:
  void parse(const std::string& text);
  void find_columns(const std::vector<std::string>& found, const std::vector<Oid>& types);
  void run(const std::function<void()>& body) const;

  const char* argument_;
  std::vector<Column> columns_;
  std::string description_;
  Oid relation_ = InvalidOid;
  std::string from_;
  std::vector<std::string> source_columns_;  // quoted
};

}  // namespace influence::pg
