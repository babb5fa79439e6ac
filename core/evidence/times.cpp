#include "core/evidence/times.h"

#include <cmath>

#include "core/base/error.h"

namespace influence {
namespace {

constexpr double kMicrosecondsPerSecond = 1e6;
// The start of the year 10000, which lets 9999-12-31 pass. Milliseconds reached this number in January 1978.
constexpr double kSecondsUntilYear10000 = 253'402'300'800;

[[noreturn]] void throw_wrong_unit(double seconds) {
  const auto [unit, divisor] = std::abs(seconds) < kSecondsUntilYear10000 * 1e3   ? std::pair("milliseconds", "1e3")
                               : std::abs(seconds) < kSecondsUntilYear10000 * 1e6 ? std::pair("microseconds", "1e6")
                                                                                  : std::pair("nanoseconds", "1e9");
  throw Error(Fault::kInvalidData,
              std::string("acted_at seems to be in ") + unit + ": " + format_number(std::round(seconds)) +
                  " seconds from 1970 are over 8,000 years",
              std::string("A number counts as seconds, here and in to_timestamp. Divide it first: actions => 'SELECT "
                          "node, item, acted_at / ") +
                  divisor + " AS acted_at FROM ...'.");
}

}  // namespace

void require_plausible_time(double time) {
  if (std::abs(time) >= kSecondsUntilYear10000 * kMicrosecondsPerSecond && std::isfinite(time)) {
    throw_wrong_unit(time / kMicrosecondsPerSecond);
  }
}

}  // namespace influence
