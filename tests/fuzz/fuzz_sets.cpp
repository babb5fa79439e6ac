#include "tests/fuzz/properties.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (!influence::tests::set_round_trips({data, size})) std::abort();
  return 0;
}
