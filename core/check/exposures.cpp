#include "core/check/exposures.h"

#include "core/base/build_lists.h"

namespace influence {
namespace {

// By community, whose members read the same marks.
Vec<NodeId> order_targets(const Trial& trial) {
  const Graph& graph = trial.model.graph;
  const Background& background = trial.model.background;
  Vec<char> has_acted(graph.node_count());
  for_each_key(graph.node_count(), [&](NodeId node) { has_acted[node] = trial.log.first.length(node) > 0 ? 1 : 0; });
  Vec<NodeId> targets =
      build_lists<NodeId>(graph.node_count(), [&](NodeId node, Vec<NodeId>& list) {
        if (std::ranges::any_of(graph.sources[node], [&](NodeId source) { return has_acted[source] != 0; }))
          list.push_back(node);
      }).values;
  for (size_t level = kCommunityLevels; background.is_known() && level-- > 0;) {
    const auto count = static_cast<uint32_t>(background.community_shares[level].size());
    targets = group_by_key<NodeId>(count, [&](const auto& add) {
                for (const NodeId node : targets) add(background.communities[level][node], node);
              }).values;
  }
  return targets;
}

}  // namespace

ExposureScanner::Tables::Tables(const Trial& trial)
    : outlook(trial.model, trial.log, trial.catalog, trial.end),
      moments(outlook.moments(Sight::kHindsight)),
      arriving(moments.size()),
      appeals(trial.log.item_count),
      targets(order_targets(trial)) {
  const double max_delay = trial.model.max_delay;
  if (max_delay != kNoMaxDelay) last_moments = outlook.moments(Sight::kHindsight, max_delay);
  for_each_key(static_cast<uint32_t>(arriving.size()), [&](uint32_t entry) {
    arriving[entry] = outlook.arriving_share(0, std::min(trial.end - trial.log.first.values[entry].time, max_delay));
  });
  for_each_key(trial.log.item_count, [&](ItemId item) {
    const Appeal appeal(trial.model, trial.catalog.features[item]);
    appeals[item] = {appeal.value(), appeal.dilution()};
  });
}

ExposureScanner::ExposureScanner(const Trial& trial)
    : trial_(trial),
      weights_(trial.model.derived<Weights>()),
      tables_(std::make_shared<const Tables>(trial)),
      tied_share_(1 - tables_->outlook.arriving_share(0, kNever)),
      rule_(trial.log, trial.model.max_delay),
      matcher_(trial.model.strength),
      viewpoint_(tables_->outlook),
      place_(trial.log.item_count, kAbsent) {}

inline ExposureScanner::Seen& ExposureScanner::see(NodeId node, ItemId item) {
  if (place_[item] != kAbsent) return seen_[place_[item]];
  checkpoint();
  const double match = weights_.responds(node) ? matcher_.match(trial_.catalog.features[item]) : 0;
  const auto [appeal, dilution] = tables_->appeals[item];
  place_[item] = static_cast<uint32_t>(seen_.size());
  return seen_.emplace_back(Seen{.item = item, .weights = weights_.into(node, match * dilution, appeal)});
}

void ExposureScanner::follow(NodeId node, EdgeId edge, bool only_own) {
  const Model& model = trial_.model;
  const Tables& tables = *tables_;
  const NodeId source = model.graph.source(edge);
  const bool has_background = !tables.moments.empty();
  for (uint32_t entry = trial_.log.first.begin(source); entry < trial_.log.first.end(source); ++entry) {
    const Action action = trial_.log.first.values[entry];
    if (only_own && place_[action.item] == kAbsent) continue;
    Seen& seen = see(node, action.item);
    if (action.time > seen.own_time) continue;
    const Precedence precedence = rule_.precedence(source, action, seen.own_time);
    const double factor = has_background ? tables.outlook.presence(node, tables.moments[entry].position) *
                                               tables.outlook.weight_factor_if_there(source, node)
                                         : 1;
    const double whole = std::min(1.0, seen.weights(edge) * factor);
    // A node may act together with any neighbour but the first. In a tie, either of them may have led.
    if (action.time < seen.start && action.time < seen.own_time) {
      seen.with_later = either(model.diffusion, seen.with_later, std::exchange(seen.with_first, 0));
    }
    double& together = action.time <= seen.start && action.time < seen.own_time ? seen.with_first : seen.with_later;
    together = either(model.diffusion, together, whole * tied_share_ * (action.time == seen.own_time ? 0.5 : 1));
    if (precedence == Precedence::kNotEarlier) continue;
    const double weight = has_background ? whole * tables.arriving[entry] : whole;
    const auto add_to = [&](double& probability) { probability = either(model.diffusion, probability, weight); };
    if (action.time < seen.start) seen.start = action.time, seen.start_entry = entry;
    if (action.time > seen.latest) seen.latest = action.time, seen.latest_entry = entry;
    add_to(seen.all);
    if (precedence != Precedence::kParent) continue;
    seen.has_parent = true;
    add_to(seen.parents);
  }
}

// An action that comes more than `max_delay` after the last neighbour's is no adoption.
double ExposureScanner::background_chance(const Seen& seen) const {
  const Tables& tables = *tables_;
  double hazard = viewpoint_.hazard(seen.item, seen.start, tables.moments[seen.start_entry], seen.own_time);
  if (!tables.last_moments.empty()) {
    hazard -= viewpoint_.hazard(seen.item, seen.latest + trial_.model.max_delay, tables.last_moments[seen.latest_entry],
                                seen.own_time);
  }
  return chance_of(std::max(0.0, hazard));
}

// What `follow` reads of a source, besides its actions.
void ExposureScanner::prefetch(EdgeId edge) const {
  constexpr uint32_t kFirstEntries = 8;
  const NodeId source = trial_.model.graph.source(edge);
  const uint32_t begin = trial_.log.first.begin(source);
  const uint32_t end = std::min(trial_.log.first.end(source), begin + kFirstEntries);
  __builtin_prefetch(&trial_.model.background.stays[source]);
  __builtin_prefetch(tables_->arriving.data() + begin);
  for (uint32_t entry = begin; entry < end; ++entry) __builtin_prefetch(&tables_->moments[entry]);
}

std::span<Exposure> ExposureScanner::scan(NodeId node, bool only_own) {
  constexpr uint32_t kAhead = 4;
  const Model& model = trial_.model;
  const Lists<Action>& actions = trial_.log.first;
  const bool has_background = !tables_->moments.empty();
  exposures_.clear();
  const Span<NodeId> sources = model.graph.sources[node];
  if (sources.empty()) return {};
  for (const NodeId source : sources) __builtin_prefetch(&actions.offsets[source]);
  matcher_.load(model.interests[node]);
  if (has_background) viewpoint_.load(node, Sight::kHindsight);
  for (const Action& action : actions[node]) see(node, action.item).own_time = action.time;
  const EdgeId first = model.graph.sources.begin(node);
  for (uint32_t place = 0; place < sources.size() + kAhead; ++place) {
    checkpoint();
    if (place < sources.size()) {
      __builtin_prefetch(actions[sources[place]].data());
      if (has_background && !only_own) prefetch(first + place);
    }
    if (place >= kAhead) follow(node, first + place - kAhead, only_own);
  }

  for (size_t place = 0; place < seen_.size(); ++place) {
    checkpoint();
    const Seen& seen = seen_[place];
    place_[seen.item] = kAbsent;
    if (has_background) {
      const auto item_after = [&](size_t steps) { return seen_[std::min(place + steps, seen_.size() - 1)].item; };
      viewpoint_.prefetch(item_after(size_t{2} * kAhead), item_after(kAhead));
    }
    if (seen.start == kNever || seen.start > trial_.latest_start) continue;
    const double background = has_background ? background_chance(seen) : 0;
    const double influence = either(model.diffusion, seen.has_parent ? seen.parents : seen.all, seen.with_later);
    exposures_.push_back({seen.item, seen.has_parent, with_background(influence, background), background});
  }
  seen_.clear();
  return exposures_;
}

}  // namespace influence
