#include "core/evidence/action_collector.h"

#include <cmath>

#include "core/evidence/times.h"

namespace influence {
namespace {

constexpr uint32_t kBuckets = 256;
// The rows in memory take at most this part of the limit, and as much again while they are sorted.
constexpr size_t kShareOfMemory = 8;
// Few enough that reading or writing them does not delay a cancel.
constexpr uint32_t kRowsPerExtent = 1 << 16;

}  // namespace

ActionCollector::ActionCollector(IdCollector& nodes, IdCollector& items, SpillFile* file)
    : nodes_(nodes), items_(items), file_(file), most_rows_(host.memory_limit / kShareOfMemory / sizeof(Row)) {}

void ActionCollector::add(const std::optional<Id>& node, const std::optional<Id>& item, std::optional<double> time) {
  ++rows_;
  if (!node) return;
  const uint32_t actor = nodes_.add(*node);
  if (!item || !time) return;
  if (!std::isfinite(*time)) {
    throw Error(Fault::kInvalidData,
                "node " + quote(node->to_string()) + " acted on item " + quote(item->to_string()) +
                    " at a time that is not finite",
                "Leave such rows out, or make their acted_at NULL.");
  }
  require_plausible_time(*time);
  kept_.push_back({actor, items_.add(*item), *time});
  if (file_ != nullptr && kept_.size() >= most_rows_) spill();
}

void ActionCollector::spill() {
  const Lists<Row> buckets = group_by_key<Row>(kBuckets, [&](const auto& add) {
    for (size_t index = 0; index < kept_.size(); ++index) add(kept_[index].item % kBuckets, kept_[index]);
  });
  kept_ = {};
  for (uint32_t bucket = 0; bucket < kBuckets; ++bucket) {
    for (uint32_t first = 0; first < buckets.length(bucket); first += kRowsPerExtent) {
      checkpoint();
      const uint32_t rows = std::min(kRowsPerExtent, buckets.length(bucket) - first);
      file_->write(file_size_, std::as_bytes(buckets[bucket].subspan(first, rows)));
      extents_.push_back({bucket, rows, file_size_});
      file_size_ += rows * sizeof(Row);
    }
  }
}

std::vector<BucketRange> ActionCollector::finish_spilling() {
  if (extents_.empty()) return {};
  spill();
  std::array<size_t, kBuckets> rows{};
  for (const Extent& extent : extents_) rows[extent.bucket] += extent.rows;
  std::vector<BucketRange> ranges{{0, 0}};
  for (size_t total = 0; const size_t more : rows) {
    if (total > 0 && total + more > most_rows_) {
      ranges.push_back({ranges.back().end, ranges.back().end});
      total = 0;
    }
    total += more;
    ++ranges.back().end;
  }
  return ranges;
}

ActionLog ActionCollector::load(BucketRange buckets, const Numbering& numbering) const {
  BlockList<Row> rows;
  Vec<Row> buffer;
  for (const Extent& extent : extents_) {
    if (extent.bucket < buckets.begin || extent.bucket >= buckets.end) continue;
    checkpoint();
    buffer.resize(extent.rows);
    file_->read(extent.offset, std::as_writable_bytes(std::span(buffer)));
    for (const Row& row : buffer) rows.push_back(row);
  }
  return arrange(rows, numbering);
}

ActionLog ActionCollector::build(const Numbering& numbering) && { return arrange(kept_, numbering); }

ActionLog ActionCollector::arrange(BlockList<Row>& rows, const Numbering& numbering) {
  report_progress("sorting the log");
  Lists<Action> by_node = group_by_key<Action>(numbering.node_count, [&](const auto& add) {
    for (size_t index = 0; index < rows.size(); ++index) {
      const Row& row = rows[index];
      add(numbering.final_node[row.node], Action{numbering.final_item[row.item], row.time});
    }
  });
  rows = {};
  return arrange_actions(std::move(by_node), static_cast<uint32_t>(numbering.final_item.size()));
}

}  // namespace influence
