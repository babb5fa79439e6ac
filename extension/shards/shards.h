// A log whose parts are on other servers.
#pragma once

#include <map>

#include "core/evidence/protocol.h"
#include "extension/shards/partitions.h"

namespace influence::pg {

// Thrown if a server lets training down. Reading the rows in the ordinary way may still succeed.
struct ShardFailed {
  std::string reason;
};

class Shards {
 public:
  // Takes the census of each partition. There are no shards if two share an item.
  explicit Shards(const std::vector<Partition>& partitions);

  bool empty() const { return parts_.empty(); }
  size_t count() const { return count_; }
  // Usable or not.
  size_t rows() const { return rows_; }
  // Of the requests and the answers so far.
  size_t bytes() const { return bytes_; }

  void add_ids(IdCollector& nodes, IdCollector& items) const;
  // The dictionaries hold all that `add_ids` added. This object must outlive the parts.
  LogParts take_parts(const IdDictionary& nodes, const IdDictionary& items);

 private:
  Bytes ask(const Partition& partition, const Bytes& request);

  std::vector<std::unique_ptr<RemotePart>> parts_;
  std::map<std::string, std::string> digests_;  // of the rows that each Citus worker first saw
  size_t count_ = 0;
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

}  // namespace influence::pg
