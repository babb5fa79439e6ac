// A log whose partitions are on other servers.
#pragma once

#include "core/shards/protocol.h"
#include "extension/input/log_sources.h"

namespace influence::pg {

class Shards {
 public:
  // Takes the census of each partition. There are no shards unless `actions` names a partitioned table with foreign
  // partitions that compute their own statistics, that the caller may read directly, and that share no item.
  Shards(const Call& call, const ActionSource& actions);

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
  struct Partition {
    std::string name;
    std::string query;
    bool is_foreign;
  };

  Bytes ask(const Partition& partition, const Bytes& request);
  void take_census(const std::vector<Partition>& partitions);

  std::vector<std::unique_ptr<RemotePart>> parts_;
  size_t count_ = 0;
  size_t rows_ = 0;
  size_t bytes_ = 0;
};

// A bytea. For use outside pg_call.
Datum bytes_datum(const Bytes& bytes);

}  // namespace influence::pg
