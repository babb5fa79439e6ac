#include "extension/shards/shards.h"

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
  std::vector<Bytes> rows = read_column(partition.query, request);
  if (rows.empty() && partition.kind == Partition::kCitusWorker)
    throw ShardFailed{partition.name + " could not compute its statistics"};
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
