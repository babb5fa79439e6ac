// The rows that a function returns.
#pragma once

#include <cmath>
#include <concepts>
#include <initializer_list>

#include "core/graph/ids.h"
#include "extension/postgres/api.h"

namespace influence::pg {

// One value of a row. Text fits a column of any type, and is read as a literal of that type.
struct Cell {
  enum class Kind : uint8_t { kNull, kInteger, kReal, kFlag, kText, kInterval };

  Cell(std::nullopt_t /*null*/) {}
  Cell(bool value) : kind(Kind::kFlag), integer(value ? 1 : 0) {}
  Cell(std::integral auto value) : kind(Kind::kInteger), integer(static_cast<int64_t>(value)) {}
  Cell(double value) : kind(Kind::kReal), real(value) {}
  Cell(std::string_view value) : kind(Kind::kText), text(value) {}
  Cell(const std::string& value) : Cell(std::string_view(value)) {}
  Cell(const char* value) : Cell(std::string_view(value)) {}
  Cell(const Id& id) : Cell(id.is_text ? Cell(id.text) : Cell(id.number)) {}
  template <class T>
  Cell(const std::optional<T>& value) : Cell(value ? Cell(*value) : Cell(std::nullopt)) {}

  static Cell interval(double microseconds) {
    constexpr double kLongest = 9e18;
    Cell cell(std::llround(std::min(microseconds, kLongest)));
    cell.kind = Kind::kInterval;
    return cell;
  }

  Kind kind = Kind::kNull;
  int64_t integer = 0;
  double real = 0;
  std::string_view text;
};

class Result {
 public:
  explicit Result(FunctionCallInfo fcinfo);

  // Cells past the last column are dropped, since an earlier release's row type lacks the columns added since.
  void add_row(Span<Cell> cells);
  void add_row(std::initializer_list<Cell> cells) { add_row(Span<Cell>(cells.begin(), cells.size())); }

  int columns() const { return description_->natts; }
  std::string_view column_name(int column) const { return NameStr(TupleDescAttr(description_, column)->attname); }

 private:
  TupleDesc description_ = nullptr;
  Tuplestorestate* rows_ = nullptr;
  MemoryContext row_context_ = nullptr;
  Datum* values_ = nullptr;
  bool* nulls_ = nullptr;
};

}  // namespace influence::pg
