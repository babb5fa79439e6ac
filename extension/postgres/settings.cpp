// Loading the module: its settings, and PostgreSQL as the engine's host.
#include "extension/postgres/settings.h"

#include <sched.h>

#include <algorithm>

#include "core/base/host.h"
#include "extension/postgres/encoding.h"

namespace influence::pg {
namespace {

constexpr int kDefaultThreads = 4;
constexpr int kMostThreads = 1024;
constexpr int kKilobytesPerMegabyte = 1024;

int cores = 1;
int threads = 0;
int memory_limit_kb = 0;

void load_module() {
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) == 0) cores = CPU_COUNT(&usable);
  DefineCustomIntVariable("pg_influence.threads", "Threads that one call may use, up to the number of cores.", nullptr,
                          &threads, std::min(cores, kDefaultThreads), 1, kMostThreads, PGC_USERSET, 0, nullptr, nullptr,
                          nullptr);
  DefineCustomIntVariable("pg_influence.memory_limit", "Memory that one backend may use, cached models included.",
                          nullptr, &memory_limit_kb, 2048 * kKilobytesPerMegabyte, kKilobytesPerMegabyte, INT_MAX,
                          PGC_SUSET, GUC_UNIT_KB, nullptr, nullptr, nullptr);
  EmitWarningsOnPlaceholders("pg_influence");

  host.interrupt_pending = &InterruptPending;
  host.handle_interrupt = [] { pg_call([] { CHECK_FOR_INTERRUPTS(); }); };
  host.notify = [](const std::string& message) {
    pg_call([&] {
      const char* text = server_cstring(message);
      ereport(NOTICE, errmsg_internal("%s", text));
    });
  };
}

}  // namespace

void apply_settings() {
  host.threads = std::min(threads, cores);
  host.memory_limit = static_cast<size_t>(memory_limit_kb) * 1024;
}

}  // namespace influence::pg

#pragma GCC visibility push(default)
extern "C" {
PG_MODULE_MAGIC;
void _PG_init() { influence::pg::load_module(); }
}
#pragma GCC visibility pop
