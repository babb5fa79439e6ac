#include "extension/shards/shards.h"

#include "extension/postgres/encoding.h"
#include "extension/shards/bytea_query.h"

namespace influence::pg {
namespace {

void require_utf8(const IdDictionary& ids) {
  for (uint32_t index = 0; index < ids.texts.count(); ++index) {
    checkpoint();
    pg_call(
        [&] { pg_verify_mbstr(PG_UTF8, ids.texts[index].data(), static_cast<int>(ids.texts.length(index)), false); });
  }
}

// Thrown past a RemotePart by a partition without rows, for which an aggregate gives NULL.
struct NoRows {};

[[noreturn]] void throw_failed(const Partition& partition, const std::string& cause) {
  throw ShardFailed{partition.name + " could not compute its statistics: " + cause};
}

// The server lacks the aggregate, its schema or its library, or does not let this role use them.
bool lacks_extension(int sqlstate) {
  return sqlstate == ERRCODE_UNDEFINED_FUNCTION || sqlstate == ERRCODE_UNDEFINED_SCHEMA ||
         sqlstate == ERRCODE_UNDEFINED_FILE || sqlstate == ERRCODE_INSUFFICIENT_PRIVILEGE;
}

std::vector<Bytes> send_request(const Partition& partition, const Bytes& request) {
  if (partition.kind != Partition::kForeign) return read_column(partition.query, request);
  try {
    return read_column(partition.query, request, ColumnTypes::kRemote);
  } catch (const PostgresError& error) {
    if (!lacks_extension(error.data->sqlerrcode)) throw;
    throw_failed(partition, pg_string([&] { return error.data->message; }));
  }
}

}  // namespace

Shards::Shards(const std::vector<Partition>& partitions) {
  IdCollector items;
  for (const Partition& partition : partitions) {
    try {
      parts_.push_back(std::make_unique<RemotePart>(
          partition.name, [this, partition](const Bytes& request) { return ask(partition, request); }));
    } catch (const NoRows&) {
      continue;
    }
    const RemotePart& part = *parts_.back();
    require_utf8(part.nodes());
    require_utf8(part.items());
    const size_t if_disjoint = size_t{items.size()} + part.items().size();
    items.add_all(part.items());
    if (items.size() < if_disjoint) {
      notify_unsharded("its partitions share an item");
      parts_.clear();
      return;
    }
    rows_ += part.rows();
  }
  count_ = parts_.size();
}

Bytes Shards::ask(const Partition& partition, const Bytes& request) {
  report_progress("waiting for the shards");
  std::vector<Bytes> rows = send_request(partition, request);
  if (rows.size() > 1) throw_failed(partition, {rows[1].begin(), rows[1].end()});
  Bytes answer = rows.empty() ? Bytes() : std::move(rows.front());
  if (answer.empty() && count_ == 0) throw NoRows{};
  if (partition.kind != Partition::kLocal) bytes_ += request.size() + answer.size();
  if (partition.kind != Partition::kCitusWorker) return answer;

  const std::string digest(answer.data(), std::min(kDigestBytes, answer.size()));
  if (digests_.try_emplace(partition.name, digest).first->second != digest) {
    throw ShardFailed{"the rows on " + partition.name + " changed during training"};
  }
  answer.erase(answer.begin(), answer.begin() + static_cast<ptrdiff_t>(digest.size()));
  return answer;
}

void Shards::add_ids(IdCollector& nodes, IdCollector& items) const {
  for (const auto& part : parts_) {
    nodes.add_all(part->nodes());
    items.add_all(part->items());
  }
}

LogParts Shards::take_parts(const IdDictionary& nodes, const IdDictionary& items) {
  for (const auto& part : parts_) part->renumber(nodes, items);
  return {std::move_iterator(parts_.begin()), std::move_iterator(parts_.end())};
}

}  // namespace influence::pg
