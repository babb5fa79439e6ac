#include "extension/postgres/call.h"

#include "extension/postgres/encoding.h"

namespace influence::pg {
namespace {

[[noreturn]] void throw_invalid(const char* name, const std::string& value, const std::string& allowed) {
  throw Error(Fault::kInvalidArgument, std::string(name) + " cannot be " + value, "Pass " + allowed + ".");
}

}  // namespace

Call::Call(FunctionCallInfo fcinfo) : fcinfo_(fcinfo), result_(fcinfo) {
  pg_call([&] {
    HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
    if (function == nullptr) elog(ERROR, "cache lookup failed for function %u", fcinfo->flinfo->fn_oid);
    Oid* types = nullptr;
    char* modes = nullptr;
    get_func_arg_info(function, &types, &names_, &modes);
    ReleaseSysCache(function);
  });
}

const NullableDatum* Call::find(const char* name) const {
  for (int index = 0; index < fcinfo_->nargs; ++index) {
    if (strcmp(names_[index], name) == 0) return &fcinfo_->args[index];
  }
  return nullptr;
}

bool Call::is_null(const char* name) const {
  const NullableDatum* argument = find(name);
  return argument == nullptr || argument->isnull;
}

Datum Call::datum(const char* name) const {
  const NullableDatum* argument = find(name);
  if (argument == nullptr) {
    throw Error(Fault::kUnsupported, std::string("the installed SQL declarations lack the argument ") + name,
                "Run ALTER EXTENSION pg_influence UPDATE.");
  }
  if (argument->isnull) {
    throw Error(Fault::kNullArgument, std::string(name) + " cannot be NULL",
                "Pass a value, or leave out an argument that has a default.");
  }
  return argument->value;
}

int64_t Call::count(const char* name, int64_t low, int64_t high) const {
  const int64_t value = DatumGetInt64(datum(name));
  if (value >= low && value <= high) return value;
  throw_invalid(name, std::to_string(value),
                "a whole number that is at least " + std::to_string(low) +
                    (high == INT64_MAX ? "" : " and at most " + std::to_string(high)));
}

double Call::real(const char* name, const Bounds& bounds) const {
  const double value = DatumGetFloat8(datum(name));
  if ((bounds.excludes_low ? value > bounds.low : value >= bounds.low) &&
      (bounds.excludes_high ? value < bounds.high : value <= bounds.high)) {
    return value;
  }
  std::string allowed =
      "a finite number that is " + ((bounds.excludes_low ? "above " : "at least ") + format_number(bounds.low));
  if (bounds.high < Bounds().high)
    allowed += (bounds.excludes_high ? " and below " : " and at most ") + format_number(bounds.high);
  throw_invalid(name, format_number(value), allowed);
}

std::string Call::text(const char* name) const {
  const Datum value = datum(name);
  return pg_string([&] { return text_view(value); });
}

size_t Call::choice(const char* name, Span<std::string_view> options) const {
  const std::string value = text(name);
  std::string allowed;
  for (size_t index = 0; index < options.size(); ++index) {
    const std::string option(options[index]);
    if (pg_strcasecmp(value.c_str(), option.c_str()) == 0) return index;
    allowed += (index == 0 ? "'" : index + 1 < options.size() ? ", '" : " or '") + option + "'";
  }
  throw_invalid(name, quote(value), allowed);
}

double Call::duration(const char* name) const {
  const Interval* interval = DatumGetIntervalP(datum(name));
  const double days = static_cast<double>(interval->month) * DAYS_PER_MONTH + interval->day;
  const double microseconds = days * USECS_PER_DAY + static_cast<double>(interval->time);
  if (microseconds <= 0) throw_invalid(name, "zero or negative", "a positive interval, such as '30 days'");
  return microseconds;
}

}  // namespace influence::pg
