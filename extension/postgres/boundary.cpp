// PostgreSQL's errors become exceptions on the way in, and exceptions become errors on the way out.
#include <new>
#include <system_error>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/parallel.h"
#include "extension/postgres/encoding.h"
#include "extension/postgres/settings.h"

namespace influence::pg {
namespace {

// Outlives the subtransactions and SPI connections of the innermost call.
MemoryContext call_context = nullptr;

int sqlstate(Fault fault) {
  switch (fault) {
    case Fault::kInvalidArgument:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case Fault::kNullArgument:
      return ERRCODE_NULL_VALUE_NOT_ALLOWED;
    case Fault::kInvalidData:
      return ERRCODE_DATA_EXCEPTION;
    case Fault::kInvalidSyntax:
      return ERRCODE_INVALID_TEXT_REPRESENTATION;
    case Fault::kUnknownId:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case Fault::kMissingColumn:
      return ERRCODE_UNDEFINED_COLUMN;
    case Fault::kAmbiguousColumn:
      return ERRCODE_AMBIGUOUS_COLUMN;
    case Fault::kWrongType:
      return ERRCODE_DATATYPE_MISMATCH;
    case Fault::kMissingModel:
      return ERRCODE_UNDEFINED_TABLE;
    case Fault::kNotAModel:
      return ERRCODE_WRONG_OBJECT_TYPE;
    case Fault::kModelExists:
      return ERRCODE_DUPLICATE_OBJECT;
    case Fault::kNotPermitted:
      return ERRCODE_INSUFFICIENT_PRIVILEGE;
    // Not data_corrupted, which pages the DBA: any user can scribble on a table of their own.
    case Fault::kCorruptModel:
      return ERRCODE_INVALID_BINARY_REPRESENTATION;
    case Fault::kUnsupported:
      return ERRCODE_FEATURE_NOT_SUPPORTED;
    case Fault::kFailedCheck:
      return ERRCODE_CHECK_VIOLATION;
    case Fault::kOutOfMemory:
      return ERRCODE_OUT_OF_MEMORY;
    case Fault::kLimitExceeded:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
  }
  return ERRCODE_INTERNAL_ERROR;
}

// Plain data, because reporting it jumps out of the frame that holds it.
struct Failure {
  ErrorData* postgres_error = nullptr;
  int code = 0;
  char message[2048];
  char hint[2048];

  void set(int new_code, const char* new_message, const char* new_hint) {
    code = new_code;
    copy(message, new_message);
    copy(hint, new_hint);
  }

  template <size_t Size>
  static void copy(char (&to)[Size], const char* from) {
    const int length = static_cast<int>(strnlen(from, Size - 1));
    strlcpy(to, from, pg_encoding_verifymbstr(PG_UTF8, from, length) + 1);
  }
};

bool run_catching(FunctionCallInfo fcinfo, Datum (*body)(FunctionCallInfo), Datum& result, Failure& failure) noexcept {
  try {
    const CallScope scope;
    result = body(fcinfo);
    return true;
  } catch (const PostgresError& error) {
    failure.postgres_error = error.data;
  } catch (const Error& error) {
    failure.set(sqlstate(error.fault()), error.what(), error.hint().c_str());
  } catch (const std::bad_alloc&) {
    failure.set(ERRCODE_OUT_OF_MEMORY, "out of memory", "Lower pg_influence.memory_limit to what the machine has.");
  } catch (const std::system_error& error) {
    failure.set(ERRCODE_INSUFFICIENT_RESOURCES, error.what(), "Set pg_influence.threads to 1 to run without threads.");
  } catch (const std::exception& error) {
    failure.set(ERRCODE_INTERNAL_ERROR, error.what(), "This is a bug in pg_influence. Please report it.");
  }
  return false;
}

void run_noting_exception(void (*action)(void*), void* closure, std::exception_ptr& exception) {
  try {
    action(closure);
  } catch (...) {
    exception = std::current_exception();
  }
}

}  // namespace

void detail::guarded(void (*action)(void*), void* closure) {
  MemoryContext context = CurrentMemoryContext;
  std::exception_ptr exception;
  ErrorData* volatile error = nullptr;
  PG_TRY();
  { run_noting_exception(action, closure, exception); }
  PG_CATCH();
  {
    MemoryContextSwitchTo(call_context);
    error = CopyErrorData();
    FlushErrorState();
    MemoryContextSwitchTo(context);
  }
  PG_END_TRY();
  if (error != nullptr) throw PostgresError{error};
  if (exception) std::rethrow_exception(exception);
}

Datum run_at_boundary(FunctionCallInfo fcinfo, Datum (*body)(FunctionCallInfo)) {
  MemoryContext outer_context = call_context;
  // A source that calls us again must not change the thread count under the outer call's workers.
  if (outer_context == nullptr) apply_settings();
  call_context = CurrentMemoryContext;
  Datum result = 0;
  Failure failure;
  const bool succeeded = run_catching(fcinfo, body, result, failure);
  MemoryContextSwitchTo(call_context);
  call_context = outer_context;
  trim_memory();
  if (succeeded) return result;
  if (failure.postgres_error != nullptr) ReThrowError(failure.postgres_error);
  const char* message = server_cstring(failure.message);
  const char* hint = server_cstring(failure.hint);
  ereport(ERROR, errcode(failure.code), errmsg_internal("%s", message), errhint("%s", hint));
}

}  // namespace influence::pg
