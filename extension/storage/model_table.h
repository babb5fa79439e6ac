// A table of chunks, as the active snapshot sees it. It is read without a query, so no trigger, rule or policy runs.
#pragma once

#include "core/model/archive.h"
#include "extension/postgres/api.h"

namespace influence::pg {

inline constexpr const char* kDefaultModel = "calt_model";
inline constexpr const char* kChunkColumn = "influence_chunk";
inline constexpr const char* kBytesColumn = "influence_bytes";

class ModelTable {
 public:
  // Checks the table's shape and the caller's privilege, and lists its chunks. The caller holds a lock on it.
  explicit ModelTable(Oid table);

  const std::string& name() const { return name_; }
  bool empty() const { return chunks_.empty(); }

  // Differs between any two contents of any two tables.
  std::string version_key();
  // The table must outlive the reader.
  ArchiveReader archive();

 private:
  struct Chunk {
    int32 number;  // -1 where a column is NULL
    TransactionId xmin;
    ItemPointerData place;
  };

  void check_shape(Relation relation);
  void list_chunks(Relation relation);
  std::string_view fetch(size_t chunk);

  Oid table_;
  Oid file_ = InvalidOid;
  AttrNumber chunk_column_ = InvalidAttrNumber;
  AttrNumber bytes_column_ = InvalidAttrNumber;
  std::string name_;
  Vec<Chunk> chunks_;
  bytea* fetched_ = nullptr;
};

// Schema-qualified and quoted.
std::string table_name(Oid table);

}  // namespace influence::pg
