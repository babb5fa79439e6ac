#pragma once

#include "core/evidence/action_collector.h"
#include "extension/postgres/api.h"

namespace influence::pg {

// One of PostgreSQL's temporary files, made on first use. It obeys temp_tablespaces and temp_file_limit, and PostgreSQL
// removes it after an error. Construct it outside run_read_only, whose rollback would remove it too.
class TemporaryFile : public SpillFile {
 public:
  void write(uint64_t offset, Span<std::byte> bytes) override;
  void read(uint64_t offset, std::span<std::byte> bytes) override;
  void close();

 private:
  ResourceOwner owner_ = CurrentResourceOwner;
  File file_ = -1;
};

}  // namespace influence::pg
