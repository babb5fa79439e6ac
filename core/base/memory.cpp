#include "core/base/memory.h"

#include <malloc.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace influence {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;
constexpr size_t kPage = 4096;
constexpr size_t kHugePage = 2 * kMegabyte;
constexpr size_t kLargeBlock = 4 * kMegabyte;
constexpr size_t kWorthTrimming = 64 * kMegabyte;

constinit std::atomic<size_t> in_use{0};
constinit std::atomic<size_t> peak{0};

// Huge pages make random access fast. Faulting them in here keeps the first pass over the block cancellable.
void prepare_large_block(char* block, size_t bytes) {
  const size_t to_page_start = -reinterpret_cast<uintptr_t>(block) % kPage;
  madvise(block + to_page_start, bytes - to_page_start, MADV_HUGEPAGE);
  for (size_t offset = 0; offset < bytes; offset += kPage) {
    if (offset % kHugePage == 0) checkpoint();
    *static_cast<volatile char*>(block + offset) = 0;
  }
}

}  // namespace

void require_memory(double bytes) {
  while (static_cast<double>(in_use) + bytes > static_cast<double>(host.memory_limit)) {
    if (host.release_memory()) continue;
    throw Error(Fault::kOutOfMemory,
                "this call needs more than pg_influence.memory_limit (" +
                    std::to_string(host.memory_limit / kMegabyte) + " MB)",
                "Ask a superuser to raise pg_influence.memory_limit, or use a smaller input.");
  }
}

void* allocate_counted(size_t bytes, size_t alignment) {
  require_memory(static_cast<double>(bytes));
  void* block = nullptr;
  if (posix_memalign(&block, std::max(alignment, alignof(std::max_align_t)), bytes) != 0) throw std::bad_alloc();
  const size_t total = in_use += bytes;
  if (total > peak) peak = total;
  try {
    if (bytes >= kLargeBlock) prepare_large_block(static_cast<char*>(block), bytes);
  } catch (...) {
    free_counted(block, bytes);
    throw;
  }
  return block;
}

void free_counted(void* block, size_t bytes) noexcept {
  in_use -= bytes;
  std::free(block);
}

size_t memory_in_use() { return in_use; }

void trim_memory() {
  if (peak < in_use + kWorthTrimming) return;
  malloc_trim(0);
  peak = in_use.load();
}

}  // namespace influence
