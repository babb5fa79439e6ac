// One copy of a model's arrays for all backends: files that each of them maps. The table stays the truth. Where a file
// cannot be had, a backend keeps arrays of its own.
#pragma once

#include "core/base/shelf.h"
#include "extension/postgres/api.h"

namespace influence::pg {

class SharedCopy : public Shelf {
 public:
  // The caller has just read this version of the table, with its privileges and in its snapshot.
  SharedCopy(Oid table, std::string_view version_key);

  Bundle share(const std::string& name, size_t count, const std::function<Bundle()>& make) override;

 private:
  Oid table_;
  uint64_t version_;
};

}  // namespace influence::pg
