#pragma once

namespace influence::pg {

// Hands the current pg_influence.* settings to the engine. May raise a PostgreSQL error.
void apply_settings();

}  // namespace influence::pg
