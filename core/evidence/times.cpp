#include "core/evidence/times.h"

#include <cmath>

#include "core/base/error.h"

namespace influence {
namespace {

// The start of the year 10000, which lets 9999-12-31 pass. Milliseconds reached this number in January 1978.
constexpr double kSecondsUntilYear10000 = 253'402'300'800;

[[noreturn]] void throw_wrong_unit(double seconds, const std::string& column) {
  const auto [unit, divisor] = std::abs(seconds) < kSecondsUntilYear10000 * 1e3   ? std::pair("milliseconds", "1e3")
                               : std::abs(seconds) < kSecondsUntilYear10000 * 1e6 ? std::pair("microseconds", "1e6")
                                                                                  : std::pair("nanoseconds", "1e9");
  throw Error(Fault::kInvalidData,
              column + " seems to be in " + unit + ": " + format_number(std::round(seconds)) +
                  " seconds from 1970 are over 8,000 years",
              "A number counts as seconds, here and in to_timestamp. Divide it first, in a query: 'SELECT ..., " +
                  column + " / " + divisor + " AS " + column + " FROM ...'.");
}

}  // namespace

void require_plausible_time(double time, const char* column) {
  if (std::abs(time) >= kSecondsUntilYear10000 * kMicrosecondsPerSecond && std::isfinite(time)) {
    throw_wrong_unit(time / kMicrosecondsPerSecond, column);
  }
}

double find_end(const ActionLog& log, double as_of) {
  double earliest = HUGE_VAL;
  double latest = -HUGE_VAL;
  for (const Action& action : log.first.values) {
    checkpoint();
    earliest = std::min(earliest, double{action.time});
    latest = std::max(latest, double{action.time});
  }
  if (as_of == HUGE_VAL) return latest;
  if (log.size() == 0) {
    throw Error(Fault::kInvalidData, "actions has no usable row at or before as_of",
                "Pass a later as_of, or none. A number in acted_at counts as seconds since 1970.");
  }
  // Such a silence is a gap in the log, and would pass for everyone's refusal to act.
  if (as_of - latest > latest - earliest) {
    const auto days = [](double span) { return format_number(std::round(span / kMicrosecondsPerSecond / 864) / 100); };
    throw Error(
        Fault::kInvalidArgument,
        "as_of is " + days(as_of - latest) + " days after the end of a log that spans only " + days(latest - earliest),
        "as_of is the time up to which the log is complete. Leave it out to end at the latest action.");
  }
  return as_of;
}

}  // namespace influence
