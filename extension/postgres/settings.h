#pragma once

#include <cstdint>

namespace influence::pg {

// Hands the current pg_influence.* settings to the engine. May raise a PostgreSQL error.
void apply_settings();

// pg_influence.shared_limit, in bytes.
uint64_t shared_limit();

}  // namespace influence::pg
