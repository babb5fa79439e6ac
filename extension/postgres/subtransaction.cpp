#include "extension/postgres/subtransaction.h"

#include "extension/postgres/api.h"

namespace influence::pg {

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
      // A restore or a refresh has no search_path to go by, so a query that needs one fails now rather than then.
      if (InSecurityRestrictedOperation()) {
        set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_LOCAL, true, 0,
                          false);
      }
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
