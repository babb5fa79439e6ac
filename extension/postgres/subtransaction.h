#pragma once

#include <functional>

namespace influence::pg {

// Runs `body`, connected to SPI, in a read-only subtransaction that always rolls back. SPI's own read-only flag would
// not stop a function that writes.
void run_read_only(const std::function<void()>& body);

}  // namespace influence::pg
