#pragma once

#include <functional>

namespace influence::pg {

// Runs `body`, connected to SPI, in a read-only subtransaction that always rolls back. SPI's own read-only flag would
// not stop a function that writes. JIT is off, since compiling a plain scan gains nothing and cannot be cancelled.
void run_read_only(const std::function<void()>& body);

// Leaves only pg_catalog on the search_path until run_read_only ends. For use inside pg_call.
void restrict_search_path();

}  // namespace influence::pg
