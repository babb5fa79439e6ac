#include "tests/core/clocked_logs.h"
#include "tests/fuzz/properties.h"

// The first byte picks a model, and whether the rest edits its arrays or overwrites the start of its header.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace influence;
  if (size == 0) return 0;
  const auto choice = static_cast<uint8_t>(data[0]);
  const std::string_view rest(data + 1, size - 1);
  tests::Chunks chunks =
      tests::encode(choice < 128 ? tests::model_to_store(choice / 8) : tests::model_with_forecaster());
  if (choice % 8 == 7) {
    chunks[0].replace(0, rest.size() * 2, rest);
  } else {
    chunks = tests::tamper(chunks, rest);
  }
  if (!tests::refused_or_sound(chunks)) std::abort();
  return 0;
}
