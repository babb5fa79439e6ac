#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace influence {

// What went wrong. The extension maps each kind to a SQLSTATE.
enum class Fault : uint8_t {
  kInvalidArgument,
  kNullArgument,
  kInvalidData,
  kInvalidSyntax,
  kUnknownId,
  kMissingColumn,
  kAmbiguousColumn,
  kWrongType,
  kMissingModel,
  kNotAModel,
  kModelExists,
  kNotPermitted,
  kCorruptModel,
  kUnsupported,
  kFailedCheck,
  kOutOfMemory,
  kLimitExceeded,
};

// An error for the user: what happened, and what to do about it. All text in the engine is UTF-8.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message, std::string hint)
      : std::runtime_error(message), fault_(fault), hint_(std::move(hint)) {}

  Fault fault() const { return fault_; }
  const std::string& hint() const { return hint_; }

 private:
  Fault fault_;
  std::string hint_;
};

// The text in double quotes for a message, shortened if it is long.
std::string quote(std::string_view text);

// The shortest text that reads back as the same number.
std::string format_number(double value);

}  // namespace influence
