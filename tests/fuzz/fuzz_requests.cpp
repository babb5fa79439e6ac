#include <cstdlib>

#include "core/evidence/protocol.h"

// Any role can pass a request to calt_shard_statistics. The log is tiny, so that the fuzzer finds valid requests.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace influence;
  host.memory_limit = size_t{64} << 20;
  ShardRows rows;
  for (int action = 0; action < 6; ++action) rows.actions().add(Id::of(action % 3), Id::of(action / 4), action / 2);
  try {
    std::move(rows).answer({data, size});
  } catch (const Error& error) {
    if (error.hint().empty()) std::abort();
  }
  return 0;
}
