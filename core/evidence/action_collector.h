// Rows of actions as they stream in. A log that is large beside the memory limit goes to a file, in buckets by item.
#pragma once

#include <vector>

#include "core/evidence/action_log.h"
#include "core/graph/id_collector.h"

namespace influence {

// A temporary file of the host's.
class SpillFile {
 public:
  virtual ~SpillFile() = default;
  virtual void write(uint64_t offset, Span<std::byte> bytes) = 0;
  virtual void read(uint64_t offset, std::span<std::byte> bytes) = 0;
};

// From the order of arrival to the final numbers.
struct Numbering {
  Span<NodeId> final_node;
  uint32_t node_count;
  Span<ItemId> final_item;
};

struct BucketRange {
  uint32_t begin, end;
};

class ActionCollector {
 public:
  // Without a file, every row stays in memory.
  ActionCollector(IdCollector& nodes, IdCollector& items, SpillFile* file = nullptr);

  // A row with a missing value is skipped, though its node becomes known.
  void add(const std::optional<Id>& node, const std::optional<Id>& item, std::optional<double> time);

  // Usable or not.
  size_t rows() const { return rows_; }

  // Call after the last row. Ranges of buckets that each fit in memory, or none if nothing was spilled.
  std::vector<BucketRange> finish_spilling();
  ActionLog load(BucketRange buckets, const Numbering& numbering) const;

  // The whole log, if nothing was spilled.
  ActionLog build(const Numbering& numbering) &&;

 private:
  struct Row {
    uint32_t node;
    uint32_t item;
    double time;
  };
  // Rows of one bucket that are together in the file.
  struct Extent {
    uint32_t bucket;
    uint32_t rows;
    uint64_t offset;
  };

  static ActionLog arrange(BlockList<Row>& rows, const Numbering& numbering);
  void spill();

  IdCollector& nodes_;
  IdCollector& items_;
  SpillFile* file_;
  size_t most_rows_;
  BlockList<Row> kept_;
  Vec<Extent> extents_;
  uint64_t file_size_ = 0;
  size_t rows_ = 0;
};

}  // namespace influence
