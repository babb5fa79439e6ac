#include "tests/fuzz/properties.h"

namespace {

// An id's text means the same id again.
bool id_round_trips(std::string_view text) {
  using influence::Id;
  Id::Buffer first;
  Id::Buffer second;
  const Id id = Id::of(text, first);
  const std::string written = id.to_string();
  return written.size() == text.size() && Id::of(written, second) == id;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (!influence::tests::set_round_trips({data, size}) || !id_round_trips({data, size})) std::abort();
  return 0;
}
