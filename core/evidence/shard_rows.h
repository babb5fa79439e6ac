// Fetching a part of the log that another server holds, in one request and one answer.
//
// A shard answers from its own rows alone. It reads nothing else and keeps nothing, so its caller learns no more than
// the rows would tell.
#pragma once

#include "core/evidence/action_collector.h"
#include "core/evidence/wire.h"

namespace influence {

// The first byte of every request and answer.
inline constexpr uint8_t kProtocolVersion = 2;

// Asks for the rows up to `as_of`.
Bytes make_shard_request(double as_of);

// The shard's side.
class ShardRows {
 public:
  explicit ShardRows(std::string_view request);

  void add(const std::optional<Id>& node, const std::optional<Id>& item, std::optional<double> time);
  Bytes answer() &&;

 private:
  double as_of_;
  IdCollector nodes_, items_;
  ActionCollector actions_{nodes_, items_};
};

CollectedRows read_shard_answer(std::string_view answer);

}  // namespace influence
