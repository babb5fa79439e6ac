#include "core/choose/features/screen.h"

#include <utility>

namespace influence {
namespace {

// The nodes of a wide cascade are far more than a cache holds, so each pass fetches them this many steps early.
constexpr uint32_t kStepsAhead = 32;

}  // namespace

Screen::Screen(const Scenario& scenario, Span<NodeId> seeds)
    : scenario_(scenario),
      seed_count_(seeds.size()),
      weights_(scenario.model.derived<Weights>()),
      out_edges_(scenario.model.derived<OutEdges>()),
      in_message_(scenario.model.features.size()),
      slots_(scenario.model) {
  const auto& strengths = scenario.model.strength;
  if (const double total = std::accumulate(strengths.begin(), strengths.end(), 0.0); total > 0) {
    usual_strength_ = total / static_cast<double>(strengths.size());
  }
  for (const NodeId seed : seeds) index_of(seed);
  for (uint32_t seed = 0; seed < seed_count_; ++seed) expand(seed);
}

uint32_t Screen::index_of(NodeId id) {
  return slots_.get(id, [&](const Slot& /*slot*/) { nodes_.push_back({id}); }).index;
}

void Screen::expand(uint32_t node) {
  checkpoint();
  if (std::exchange(nodes_[node].is_expanded, true)) return;
  expanded_.push_back(node);
  for (const OutEdge& edge : out_edges_[nodes_[node].id]) slots_.prefetch(edge.target);
  for (const auto [id, edge] : out_edges_[nodes_[node].id]) {
    const uint32_t target = index_of(id);
    if (target < seed_count_) continue;
    arcs_.values.push_back({target, 0});
    edge_of_arc_.push_back(edge);
  }
  arcs_.close_list();
}

// A feature may open the way to something large that no sample has visited. So where a node's potential promises a
// notable gain that its worth does not, this expands the nodes that hold up that potential. False if none is new.
bool Screen::look_further(double notable_gain, const Guide& guide) {
  const size_t known = expanded_.size();
  Vec<uint32_t> queue;
  const auto enqueue = [&](uint32_t index) {
    if (!std::exchange(nodes_[index].was_queued, true)) queue.push_back(index);
  };
  for (auto index = static_cast<uint32_t>(seed_count_); index < nodes_.size(); ++index) {
    const Node& node = nodes_[index];
    if (guide.unit * node.rise * (node.potential - node.worth) > notable_gain) enqueue(index);
  }
  constexpr double kNotableShare = 1.0 / 16;
  const size_t most_edges = kMostLanes * kItemsPerTask;
  for (size_t next = 0, edges = 0; next < queue.size() && edges < most_edges; ++next) {
    expand(queue[next]);
    const NodeId id = nodes_[queue[next]].id;
    edges += out_edges_.length(id);
    for (const auto [target, edge] : out_edges_[id]) {
      const double weight =
          scenario_.into(weights_, target, Range::at(weights_.responds(target) ? usual_strength_ * dilution_ : 0),
                         Range::at(appeal_))(edge);
      if (weight * guide.proposals->potential(target) >= kNotableShare * guide.proposals->potential(id))
        enqueue(index_of(target));
    }
  }
  return expanded_.size() > known;
}

void Screen::weigh(const Appeal& appeal, const Guide& guide) {
  const bool is_new_appeal = appeal.value() != appeal_ || appeal.dilution() != dilution_;
  appeal_ = appeal.value();
  dilution_ = appeal.dilution();
  const double timely_share = scenario_.timely_share();
  levels_.resize(nodes_.size());
  parallel_ranges(nodes_.size(), kItemsPerTask / 4, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      if (index + kStepsAhead < end) {
        weights_.prefetch(nodes_[index + kStepsAhead].id);
        guide.proposals->prefetch_node(nodes_[index + kStepsAhead].id);
        __builtin_prefetch(scenario_.model.interests[nodes_[index + kStepsAhead / 2].id].data());
      }
      Node& node = nodes_[index];
      Levels& levels = levels_[index];
      node.potential = guide.proposals->potential(node.id);
      const bool responds = weights_.responds(node.id);
      const double match = responds ? match_of(scenario_.model, scenario_.model.interests[node.id],
                                               [&](FeatureId feature) { return in_message_[feature] != 0; })
                                    : 0;
      if (std::exchange(levels.match, match) == match && !is_new_appeal) continue;
      const auto at = [&](double level) {
        return scenario_.into(weights_, node.id, Range::at(level * dilution_), Range::at(appeal_));
      };
      levels.now = at(match);
      levels.more = responds ? at(match + usual_strength_) : levels.now;
      levels.less = match > 0 ? at(std::max(0.0, match - usual_strength_)) : levels.now;
      node.uniform_weight = levels.now.is_uniform() ? static_cast<float>(timely_share * levels.now(0)) : -1;
    }
  });
  parallel_ranges(arcs_.values.size(), 8 * kItemsPerTask, [&](size_t begin, size_t end) {
    for (size_t place = begin; place < end; ++place) {
      if (place + kStepsAhead < end) __builtin_prefetch(&nodes_[arcs_.values[place + kStepsAhead].target]);
      Arc& arc = arcs_.values[place];
      arc.weight = nodes_[arc.target].uniform_weight;
      if (arc.weight < 0) arc.weight = static_cast<float>(timely_share * levels_[arc.target].now(edge_of_arc_[place]));
    }
  });
}

float Screen::still_open(const Node& source, const Arc& arc) const {
  if (scenario_.is_threshold()) return 1;
  constexpr float kTiny = std::numeric_limits<float>::epsilon();
  return std::min(1.0F, (1 - nodes_[arc.target].chance + kTiny) / (1 - source.chance * arc.weight + kTiny));
}

// Targets mostly come after their sources, so a sweep from the end carries worth along a whole chain.
void Screen::sweep_worth(double unit) {
  const auto own_value = [&](const Node& node) { return static_cast<float>(scenario_.value(node.id) / unit); };
  double steps = 0;
  for (auto row = static_cast<uint32_t>(expanded_.size()); row-- > 0;) {
    checkpoint();
    Node& source = nodes_[expanded_[row]];
    float beyond = 0;
    if (row >= kStepsAhead) __builtin_prefetch(&nodes_[expanded_[row - kStepsAhead]]);
    for (uint32_t place = arcs_.begin(row); place < arcs_.end(row); ++place) {
      if (place >= 2 * kStepsAhead) __builtin_prefetch(&nodes_[arcs_.values[place - 2 * kStepsAhead].target].chance);
      const Arc& arc = arcs_.values[place];
      beyond += arc.weight * still_open(source, arc) * nodes_[arc.target].worth;
    }
    source.worth = std::min(source.potential, own_value(source) + beyond);
    steps += beyond;
  }
  // Beyond the sample, take each edge for an average one.
  const auto usual_step = static_cast<float>(steps / static_cast<double>(arcs_.values.size() + 1));
  for (Node& node : nodes_) {
    if (!node.is_expanded)
      node.worth =
          std::min(node.potential, own_value(node) + usual_step * static_cast<float>(out_edges_.length(node.id)));
  }
}

Vec<Prospect> Screen::add_up(const Appeal& appeal, double unit) {
  // How much more weight from active sources comes into each node: with a feature more, with one less, and in all.
  struct Inflow {
    float more = 0, less = 0, most = 0, now = 0, most_now = 0;
  };
  Vec<Inflow> inflows(nodes_.size());
  const auto weigh_inflow = [&](uint32_t node, EdgeId edge, float open, float exposed) {
    const Levels& levels = levels_[node];
    const auto now = static_cast<float>(levels.now(edge));
    const auto rise = static_cast<float>(levels.more(edge) - levels.now(edge));
    Inflow& inflow = inflows[node];
    inflow = {inflow.more + open * rise, inflow.less + open * static_cast<float>(levels.now(edge) - levels.less(edge)),
              inflow.most + exposed * std::max(rise, 0.0F), inflow.now + open * now, inflow.most_now + exposed * now};
  };
  Vec<std::pair<float, float>> exposures(nodes_.size());  // where the edge makes no difference
  for (uint32_t row = 0; row < expanded_.size(); ++row) {
    checkpoint();
    if (row + kStepsAhead < expanded_.size()) __builtin_prefetch(&nodes_[expanded_[row + kStepsAhead]].chance);
    const Node& source = nodes_[expanded_[row]];
    for (uint32_t place = arcs_.begin(row); source.chance > 0 && place < arcs_.end(row); ++place) {
      if (place + kStepsAhead < arcs_.values.size()) {
        const uint32_t coming = arcs_.values[place + kStepsAhead].target;
        __builtin_prefetch(&nodes_[coming].chance);
        __builtin_prefetch(&exposures[coming]);
      }
      const Arc& arc = arcs_.values[place];
      const float open = source.chance * still_open(source, arc);
      if (nodes_[arc.target].uniform_weight < 0) {
        weigh_inflow(arc.target, edge_of_arc_[place], open, source.chance);
      } else {
        exposures[arc.target].first += open;
        exposures[arc.target].second += source.chance;
      }
    }
  }

  const Model& model = scenario_.model;
  Vec<Prospect> prospects(model.features.size());
  Prospect elasticity;  // to the appeal
  for (auto index = static_cast<uint32_t>(seed_count_); index < nodes_.size(); ++index) {
    checkpoint();
    if (index + kStepsAhead < nodes_.size()) {
      __builtin_prefetch(model.interests.offsets.data() + nodes_[index + kStepsAhead].id);
      __builtin_prefetch(model.interests[nodes_[index + kStepsAhead / 2].id].data());
    }
    Node& node = nodes_[index];
    if (exposures[index].second > 0) weigh_inflow(index, 0, exposures[index].first, exposures[index].second);
    const Inflow& inflow = inflows[index];
    node.rise = inflow.most;
    elasticity = {elasticity.likely + double{inflow.now} * node.worth,
                  elasticity.most + double{inflow.most_now} * node.potential};
    if (inflow.more == 0 && inflow.less == 0 && inflow.most == 0) continue;
    const std::array likely{double{inflow.more} * node.worth, double{inflow.less} * node.worth};
    const double most = double{inflow.most} * node.potential;
    for (const FeatureId feature : model.interests[node.id]) {
      prospects[feature].likely += likely[in_message_[feature]];
      prospects[feature].most += most;
    }
  }
  const double scale = unit * scenario_.timely_share();
  for (FeatureId feature = 0; feature < prospects.size(); ++feature) {
    const double strength = model.strength[feature] / usual_strength_;
    const bool is_in = in_message_[feature] != 0;
    const double ratio =
        model.effect.empty() ? 1 : (is_in ? appeal.without(feature) : appeal.with(feature)).value() / appeal_;
    auto& [likely, most] = prospects[feature];
    likely = scale * (likely * strength * ratio + (is_in ? 1 - ratio : ratio - 1) * elasticity.likely);
    most = scale * (most * std::max(strength, 1.0) * ratio + std::max(ratio - 1, 0.0) * elasticity.most);
  }
  return prospects;
}

Vec<Prospect> Screen::score(const Message& message, Span<Visit> visits, const Guide& guide) {
  std::ranges::fill(in_message_, 0);
  for (const FeatureId feature : message) in_message_[feature] = 1;
  for (size_t index = 0; index < nodes_.size(); ++index) nodes_[index].chance = index < seed_count_ ? 1 : 0;
  for (const auto [id, weight] : visits) {
    const uint32_t index = index_of(id);
    nodes_[index].chance = std::min(1.0F, nodes_[index].chance + weight);
    expand(index);
  }
  const bool is_first = levels_.empty();
  const Appeal appeal(scenario_.model, message);
  const auto prospects_after = [&](int sweeps) {
    weigh(appeal, guide);
    while (sweeps-- > 0) sweep_worth(guide.unit);
    return add_up(appeal, guide.unit);
  };
  // Later calls start from the worths of the one before.
  constexpr int kFirstSweeps = 6;
  Vec<Prospect> prospects = prospects_after(is_first ? kFirstSweeps : 1);
  double best = 0;
  for (FeatureId feature = 0; feature < prospects.size(); ++feature)
    best = std::max(best, in_message_[feature] == 0 ? prospects[feature].likely : 0);
  return look_further(best / 2, guide) ? prospects_after(3) : prospects;
}

}  // namespace influence
