// Loading the module: its settings, and PostgreSQL as the engine's host.
#include "extension/postgres/settings.h"

#include <sched.h>

#include <algorithm>

#include "core/base/host.h"
#include "extension/postgres/encoding.h"

namespace influence::pg {
namespace {

constexpr const char* kMemoryLimit = "pg_influence.memory_limit";
constexpr int kDefaultThreads = 4;
constexpr int kMostThreads = 1024;
constexpr int kKilobytesPerMegabyte = 1024;

int cores = 1;
int threads = 0;
int memory_limit_kb = 0;
int shared_limit_kb = 0;

void load_module() {
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof usable, &usable) == 0) cores = CPU_COUNT(&usable);
  DefineCustomIntVariable("pg_influence.threads", "Threads that one call may use, up to the number of cores.", nullptr,
                          &threads, std::min(cores, kDefaultThreads), 1, kMostThreads, PGC_USERSET, 0, nullptr, nullptr,
                          nullptr);
  DefineCustomIntVariable(kMemoryLimit, "Memory that one backend may use, cached models included.", nullptr,
                          &memory_limit_kb, 2048 * kKilobytesPerMegabyte, kKilobytesPerMegabyte, INT_MAX, PGC_SUSET,
                          GUC_UNIT_KB, nullptr, nullptr, nullptr);
  DefineCustomIntVariable("pg_influence.shared_limit", "Disk space for the copies of models that backends share.",
                          nullptr, &shared_limit_kb, 8192 * kKilobytesPerMegabyte, 0, INT_MAX, PGC_SUSET, GUC_UNIT_KB,
                          nullptr, nullptr, nullptr);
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

// `settings` is an array of name=value.
void apply_memory_limit(ArrayType* settings, GucSource source) {
  ArrayIterator iterator = array_create_iterator(settings, 0, nullptr);
  Datum element = 0;
  for (bool is_null = false; array_iterate(iterator, &element, &is_null);) {
    char* name = TextDatumGetCString(element);
    char* equals = strchr(name, '=');
    *equals = '\0';
    if (pg_strcasecmp(name, kMemoryLimit) == 0) {
      set_config_option(kMemoryLimit, equals + 1, PGC_SUSET, source, GUC_ACTION_SET, true, WARNING, false);
    }
  }
}

// Until this library is loaded, PostgreSQL does not know that the limit is for superusers. So a value in the connection
// string displaces the role's, and is then refused, which leaves the default. This sets the role's and the database's
// again. Their sources rank them, and put them below whatever a superuser has set.
void restore_memory_limit() {
  Relation catalog = table_open(DbRoleSettingRelationId, AccessShareLock);
  SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, nullptr, 0, nullptr);
  while (HeapTuple row = systable_getnext(scan)) {
    const auto* scope = reinterpret_cast<Form_pg_db_role_setting>(GETSTRUCT(row));
    const bool any_role = scope->setrole == InvalidOid;
    const bool any_database = scope->setdatabase == InvalidOid;
    if (!any_role && scope->setrole != GetAuthenticatedUserId()) continue;
    if (!any_database && scope->setdatabase != MyDatabaseId) continue;
    const GucSource for_any_role = any_database ? PGC_S_GLOBAL : PGC_S_DATABASE;
    const GucSource for_this_role = any_database ? PGC_S_USER : PGC_S_DATABASE_USER;
    bool is_null = false;
    const Datum settings = heap_getattr(row, Anum_pg_db_role_setting_setconfig, RelationGetDescr(catalog), &is_null);
    if (!is_null) apply_memory_limit(DatumGetArrayTypeP(settings), any_role ? for_any_role : for_this_role);
  }
  systable_endscan(scan);
  table_close(catalog, AccessShareLock);
}

}  // namespace

uint64_t shared_limit() { return static_cast<uint64_t>(shared_limit_kb) * 1024; }

void apply_settings() {
  // Not while loading, which may happen outside a transaction. No setting may change during a parallel query.
  static bool is_restored = false;
  if (!is_restored && !IsInParallelMode()) {
    restore_memory_limit();
    is_restored = true;
  }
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
