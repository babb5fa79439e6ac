#include <cstdlib>

#include "core/evidence/shard_rows.h"

namespace {

template <class Read>
void expect_result_or_hint(const Read& read) {
  try {
    read();
  } catch (const influence::Error& error) {
    if (error.hint().empty()) std::abort();
  }
}

}  // namespace

// Any role can pass a request to calt_shard_statistics, and the owner of a foreign server decides what it answers.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace influence;
  host.memory_limit = size_t{64} << 20;
  expect_result_or_hint([&] {
    ShardRows rows({data, size});
    for (int action = 0; action < 6; ++action) rows.add(Id::of(action % 3), Id::of(action / 4), action / 2);
    std::move(rows).answer();
  });
  expect_result_or_hint([&] {
    IdCollector nodes;
    IdCollector items;
    ActionCollector rows(nodes, items);
    rows.add_all(read_shard_answer({data, size}));
    std::move(rows).build({nodes.sorted().final_number, nodes.size(), items.sorted().final_number});
  });
  return 0;
}
