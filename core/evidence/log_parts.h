// A log as parts that share no item. Training asks each part the same few questions, and adds the answers up.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/evidence/action_collector.h"
#include "core/evidence/evidence.h"
#include "core/evidence/match_moments.h"

namespace influence {

// How large a part is.
struct Census {
  Vec<uint32_t> items_by_node;
  Vec<char> has_item;
  size_t actions = 0;
};

Census take_census(const ActionLog& log);

// The share of the items whose exposures can be scored in about a second, which may exceed 1.
double affordable_share(const Graph& graph, const Census& census);

class LogPart {
 public:
  virtual ~LogPart() = default;

  virtual Census census() const = 0;

  struct Findings {
    Evidence evidence;  // of all its items
    ActionLog sample;   // the actions on the `sampled` ones
  };
  virtual Findings examine(const Setting& setting, Span<char> sampled) const = 0;

  virtual Vec<MatchMoments> moments(const Catalog& catalog, const FrozenLists<FeatureId>& interests,
                                    const Lists<NodeId>& targets) const = 0;
};

using LogParts = std::vector<std::unique_ptr<const LogPart>>;

// A part that is in this process's memory while it answers.
class LocalPart : public LogPart {
 public:
  using Load = std::function<std::shared_ptr<const ActionLog>()>;

  explicit LocalPart(Load load) : load_(std::move(load)) {}
  explicit LocalPart(ActionLog log)
      : load_([kept = std::make_shared<const ActionLog>(std::move(log))] { return kept; }) {}

  Census census() const override { return take_census(*load_()); }
  Findings examine(const Setting& setting, Span<char> sampled) const override;
  Vec<MatchMoments> moments(const Catalog& catalog, const FrozenLists<FeatureId>& interests,
                            const Lists<NodeId>& targets) const override {
    return match_moments(*load_(), catalog, interests, targets);
  }

 private:
  Load load_;
};

// The collected rows as one part or, if they were spilled, as several. The arguments must outlive the parts.
LogParts make_parts(ActionCollector& rows, const Numbering& numbering);

}  // namespace influence
