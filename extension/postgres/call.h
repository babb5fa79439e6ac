// One call of a SQL function: its arguments, by their SQL names, and its result.
#pragma once

#include <limits>

#include "extension/postgres/result.h"

namespace influence::pg {

// The values that a real argument may take. NaN and the infinities never qualify.
struct Bounds {
  double low = 0;
  double high = std::numeric_limits<double>::max();
  bool excludes_low = false;
  bool excludes_high = false;

  static constexpr Bounds above(double low, double high = std::numeric_limits<double>::max()) {
    return {low, high, true};
  }
  static constexpr Bounds between(double low, double high) { return {low, high, true, true}; }
};

// Each getter checks its value. NULL is an error, so ask `is_null` first where NULL has a meaning.
class Call {
 public:
  explicit Call(FunctionCallInfo fcinfo);

  // Also true if an earlier release's declaration lacks the argument. So an added argument has the default NULL.
  bool is_null(const char* name) const;
  Datum datum(const char* name) const;

  int64_t count(const char* name, int64_t low = 0, int64_t high = INT64_MAX) const;
  double real(const char* name, const Bounds& bounds) const;
  bool flag(const char* name) const { return DatumGetBool(datum(name)); }
  std::string text(const char* name) const;
  // The position of a text argument among `options`, in any letter case.
  size_t choice(const char* name, Span<std::string_view> options) const;
  size_t choice(const char* name, std::initializer_list<std::string_view> options) const {
    return choice(name, Span<std::string_view>(options.begin(), options.size()));
  }
  // A positive interval in microseconds, with a month as 30 days.
  double duration(const char* name) const;
  uint64_t random_seed() const { return static_cast<uint64_t>(DatumGetInt64(datum("random_seed"))); }

  Oid function() const { return fcinfo_->flinfo->fn_oid; }
  Result& result() { return result_; }
  void emit(std::initializer_list<Cell> row) { result_.add_row(row); }

 private:
  const NullableDatum* find(const char* name) const;

  FunctionCallInfo fcinfo_;
  char** names_ = nullptr;
  Result result_;
};

template <void (*Body)(Call&)>
Datum run_with_call(FunctionCallInfo fcinfo) {
  Call call(fcinfo);
  Body(call);
  return 0;
}

}  // namespace influence::pg

// Defines the set-returning SQL function `name`. Follow it with a body, which sees `Call& call`.
#define INFLUENCE_FUNCTION(name)                                     \
  static void name##_body(influence::pg::Call& call);                \
  INFLUENCE_EXPORT(name, influence::pg::run_with_call<name##_body>); \
  static void name##_body(influence::pg::Call& call)
