// All that the learners know of a log. It adds up over items, so the log may be read in parts.
#pragma once

#include "core/learning/match_moments.h"
#include "core/learning/overlaps.h"
#include "core/learning/profiles.h"

namespace influence {

struct Evidence {
  Profiles profiles;
  Overlaps overlaps;
};

// What a part of the log is measured against.
struct Setting {
  const Graph& graph;
  const Catalog& catalog;
  double max_delay = kNoMaxDelay;
};

inline Evidence gather_evidence(const Setting& setting, const ActionLog& log) {
  return {profile_nodes(log, setting.catalog), find_overlaps(setting.graph, log, setting.max_delay)};
}

// How large a part of the log is.
struct Census {
  Vec<uint32_t> items_by_node;
  Vec<char> has_item;
  size_t actions = 0;
};

// All the actions on some of the items, wherever they are kept.
class LogPart {
 public:
  virtual ~LogPart() = default;

  virtual Census census() const = 0;

  struct Findings {
    Evidence evidence;  // of all its items
    ActionLog sample;   // the actions on the `sampled` ones
  };
  virtual Findings examine(const Setting& setting, Span<char> sampled) const = 0;

  virtual Vec<MatchMoments> moments(const Catalog& catalog, const Lists<FeatureId>& interests,
                                    const Lists<NodeId>& targets) const = 0;
};

// A part that is in memory.
class LocalPart : public LogPart {
 public:
  explicit LocalPart(ActionLog log) : log_(std::move(log)) {}

  Census census() const override {
    Census census{Vec<uint32_t>(log_.node_count()), Vec<char>(log_.item_count), log_.size()};
    for (NodeId node = 0; node < log_.node_count(); ++node) census.items_by_node[node] = log_.first.length(node);
    std::ranges::transform(log_.count_actors(), census.has_item.begin(), [](uint32_t actors) { return actors > 0; });
    return census;
  }

  Findings examine(const Setting& setting, Span<char> sampled) const override {
    return {gather_evidence(setting, log_), log_.only(sampled)};
  }

  Vec<MatchMoments> moments(const Catalog& catalog, const Lists<FeatureId>& interests,
                            const Lists<NodeId>& targets) const override {
    return match_moments(log_, catalog, interests, targets);
  }

 private:
  ActionLog log_;
};

}  // namespace influence
