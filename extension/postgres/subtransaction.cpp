#include "extension/postgres/subtransaction.h"

#include "extension/postgres/api.h"

namespace influence::pg {
namespace {

void set_local(const char* setting, const char* value) {
  set_config_option(setting, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0, false);
}

}  // namespace

void restrict_search_path() { set_local("search_path", "pg_catalog, pg_temp"); }

void run_read_only(const std::function<void()>& body) {
  MemoryContext context = CurrentMemoryContext;
  ResourceOwner owner = CurrentResourceOwner;
  const auto roll_back = [&] {
    pg_call(RollbackAndReleaseCurrentSubTransaction);
    MemoryContextSwitchTo(context);
    CurrentResourceOwner = owner;
  };

  pg_call([] { BeginInternalSubTransaction(nullptr); });
  try {
    pg_call([] {
      XactReadOnly = true;
      set_local("jit", "off");
      // A restore or a refresh has no search_path to go by, so a query that needs one fails now rather than then.
      if (InSecurityRestrictedOperation()) restrict_search_path();
      SPI_connect();
    });
    body();
  } catch (...) {
    roll_back();
    throw;
  }
  roll_back();
}

}  // namespace influence::pg
