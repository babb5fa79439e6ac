#include "core/selection/mean_field.h"

#include <array>

namespace influence {
namespace {

constexpr float kHope = 1.0F / 16;
// The region holds this many times the edges that an average cascade touches, within limits.
constexpr double kRegionFactor = 8;
constexpr double kLeastArcs = 8192;
constexpr double kMostArcs = 2e6;
constexpr int kMostSweeps = 40;
// Sweeps end once the spread moves by less than this share.
constexpr double kSettled = 0.01;

}  // namespace

MeanField::MeanField(const Campaign& campaign, bool hopeful)
    : campaign_(campaign),
      weights_(campaign.model.derived<Weights>()),
      out_edges_(campaign.model.derived<OutEdges>()),
      is_threshold_(campaign.model.diffusion == Diffusion::kLinearThreshold),
      hope_(hopeful ? kHope : 0),
      in_message_(campaign.model.features.size()),
      slots_(campaign.model) {
  const Vec<double>& strengths = campaign.model.strength;
  if (const double total = std::accumulate(strengths.begin(), strengths.end(), 0.0); total > 0) {
    usual_strength_ = total / static_cast<double>(strengths.size());
  }
  for (const NodeId seed : campaign.seeds) {
    const uint32_t node = index_of(seed);
    active_[node] = 1;
  }
}

uint32_t MeanField::index_of(NodeId id) {
  return slots_
      .get(id,
           [&](const Slot& slot) {
             ids_.push_back(id);
             degrees_.push_back(out_edges_.length(id));
             levels_.emplace_back();
             is_expanded_.push_back(0);
             for (Vec<float>* column : {&uniform_weight_, &active_, &inflow_, &worth_, &worth_if_hit_})
               column->push_back(0);
             weigh_node(slot.index);
           })
      .index;
}

void MeanField::weigh_node(uint32_t node) {
  const NodeId id = ids_[node];
  double match = 0;
  bool has_more = false;
  if (weights_.responds(id)) {
    for (const FeatureId feature : campaign_.model.interests[id]) {
      match += in_message_[feature] * campaign_.model.strength[feature];
      has_more |= in_message_[feature] == 0;
    }
  }
  Levels& levels = levels_[node];
  if (levels.match == match && levels.has_more == has_more) return;
  levels.match = match;
  levels.has_more = has_more;
  levels.now = weights_.into(id, match);
  levels.more = has_more ? weights_.into(id, match + usual_strength_) : levels.now;
  levels.less = match > 0 ? weights_.into(id, std::max(0.0, match - usual_strength_)) : levels.now;
  uniform_weight_[node] = -1;
  if (levels.now.is_uniform()) uniform_weight_[node] = weigh_arc(node, 0);
}

float MeanField::weigh_arc(uint32_t target, EdgeId edge) const {
  if (uniform_weight_[target] >= 0) return uniform_weight_[target];
  return static_cast<float>(std::max(levels_[target].now(edge), hope_ * levels_[target].more(edge)));
}

void MeanField::expand(uint32_t node) {
  checkpoint();
  is_expanded_[node] = 1;
  expanded_.push_back(node);
  for (const auto [id, edge] : out_edges_[ids_[node]]) {
    const uint32_t target = index_of(id);
    if (target < campaign_.seeds.size()) continue;
    arcs_.values.push_back({target, weigh_arc(target, edge)});
    edge_of_arc_.push_back(edge);
    if (is_expanded_[target] == 0)
      active_[target] = std::min(1.0F, active_[target] + active_[node] * arcs_.values.back().weight);
  }
  arcs_.close_list();
}

// Expands the likeliest nodes first, a factor of two at a time, until the region is large enough. True if it grew much.
bool MeanField::grow() {
  const size_t arcs_before = arcs_.values.size();
  double touched = 0;
  for (const uint32_t node : expanded_) touched += active_[node] * static_cast<float>(degrees_[node]);
  Vec<uint32_t> ready;
  for (float bar = 1; bar > 1e-7F; bar /= 2) {
    const auto is_ready = [&](uint32_t node) { return is_expanded_[node] == 0 && active_[node] >= bar; };
    ready.clear();
    for (uint32_t node = 0; node < ids_.size(); ++node) {
      if (is_ready(node)) ready.push_back(node);
    }
    for (size_t next = 0; next < ready.size(); ++next) {
      const uint32_t node = ready[next];
      const auto degree = static_cast<double>(degrees_[node]);
      const double room = std::min(kMostArcs, kLeastArcs + kRegionFactor * (touched + active_[node] * degree)) -
                          static_cast<double>(arcs_.values.size());
      if (is_expanded_[node] != 0 || (degree > room && node >= campaign_.seeds.size())) continue;
      touched += active_[node] * degree;
      expand(node);
      for (const Arc& arc : arcs_[arcs_.count() - 1]) {
        if (is_ready(arc.target)) ready.push_back(arc.target);
      }
    }
  }
  return static_cast<double>(arcs_.values.size() - arcs_before) > kSettled * static_cast<double>(arcs_before);
}

// Returns the relative change of the spread. What has already flowed in counts at once, so one sweep crosses a chain.
double MeanField::sweep_forward() {
  std::ranges::fill(inflow_, 0);
  for (uint32_t row = 0; row < expanded_.size(); ++row) {
    checkpoint();
    const float active = std::min(1.0F, std::max(active_[expanded_[row]], inflow_[expanded_[row]]));
    for (const Arc& arc : arcs_[row]) {
      float& inflow = inflow_[arc.target];
      inflow += active * arc.weight * (is_threshold_ ? 1 : 1 - inflow);
    }
  }
  double change = 0;
  double total = 1e-9;
  for (size_t node = campaign_.seeds.size(); node < ids_.size(); ++node) {
    const float active = std::min(1.0F, inflow_[node]);
    change += std::abs(active - active_[node]);
    total += active_[node] = active;
  }
  return change / total;
}

// Under IC, more inflow is worth something only while the node is not yet active.
void MeanField::sweep_backward() {
  const auto set_worth = [&](uint32_t node, float downstream) {
    worth_[node] = std::min(1e30F, static_cast<float>(campaign_.value(ids_[node])) + downstream);
    worth_if_hit_[node] = worth_[node] * (is_threshold_ ? 1 : 1 - active_[node]);
  };
  // Beyond the region, take each edge for an average one.
  const auto add_step = [&](double sum, const Arc& arc) {
    return sum + arc.weight * campaign_.value(ids_[arc.target]);
  };
  const size_t counted = std::min(arcs_.values.size(), static_cast<size_t>(kLeastArcs));
  const auto usual_step = static_cast<float>(
      std::accumulate(arcs_.values.end() - static_cast<ptrdiff_t>(counted), arcs_.values.end(), 0.0, add_step) /
      static_cast<double>(counted + 1));
  for (uint32_t node = 0; node < ids_.size(); ++node) {
    if (is_expanded_[node] == 0) set_worth(node, usual_step * static_cast<float>(degrees_[node]));
  }
  for (auto row = static_cast<uint32_t>(expanded_.size()); row-- > 0;) {
    checkpoint();
    const float active = active_[expanded_[row]];
    float downstream = 0;
    for (const Arc& arc : arcs_[row]) {
      // The node's own try is no reason to discount the target.
      const float others = is_threshold_ ? 1 : std::max(1e-6F, 1 - active * arc.weight);
      downstream += arc.weight * (others > 1e-6F ? worth_if_hit_[arc.target] / others : worth_[arc.target]);
    }
    set_worth(expanded_[row], downstream);
  }
}

void MeanField::score() {
  // The change in each node's chance of activation from a feature more, and from one less.
  struct Change {
    float more = 0, less = 0;
  };
  Vec<Change> changes(ids_.size());
  Vec<float> exposure(ids_.size());
  const auto add = [&](uint32_t node, EdgeId edge, float active) {
    const Levels& levels = levels_[node];
    const double now = levels.now(edge);
    changes[node].more += active * static_cast<float>(levels.more(edge) - now);
    changes[node].less += active * static_cast<float>(now - levels.less(edge));
  };
  for (uint32_t row = 0; row < expanded_.size(); ++row) {
    checkpoint();
    const float active = active_[expanded_[row]];
    for (uint32_t arc = arcs_.begin(row); arc < arcs_.end(row); ++arc) {
      const auto [target, weight] = arcs_.values[arc];
      const float effect = is_threshold_ ? active : active / std::max(1e-3F, 1 - active * weight);
      if (uniform_weight_[target] >= 0) {
        exposure[target] += effect;
      } else {
        add(target, edge_of_arc_[arc], effect);
      }
    }
  }

  const Model& model = campaign_.model;
  scores_.assign(model.features.size(), 0);
  for (auto node = static_cast<uint32_t>(campaign_.seeds.size()); node < ids_.size(); ++node) {
    checkpoint();
    if (!weights_.responds(ids_[node])) continue;
    if (uniform_weight_[node] >= 0) add(node, 0, exposure[node]);
    const double unit = worth_[node] * (is_threshold_ ? 1 : std::max(1e-3F, 1 - active_[node])) / usual_strength_;
    const std::array change{unit * changes[node].more, unit * changes[node].less};
    for (const FeatureId feature : model.interests[ids_[node]]) scores_[feature] += change[in_message_[feature]];
  }
  for (size_t feature = 0; feature < scores_.size(); ++feature) scores_[feature] *= model.strength[feature];
}

const Vec<double>& MeanField::scores(const Message& message) {
  std::ranges::fill(in_message_, 0);
  for (const FeatureId feature : message) in_message_[feature] = 1;
  parallel_ranges(ids_.size(), 1024, [&](size_t begin, size_t end) {
    for (size_t node = begin; node < end; ++node) weigh_node(static_cast<uint32_t>(node));
  });
  parallel_ranges(arcs_.values.size(), 32768, [&](size_t begin, size_t end) {
    for (size_t arc = begin; arc < end; ++arc)
      arcs_.values[arc].weight = weigh_arc(arcs_.values[arc].target, edge_of_arc_[arc]);
  });

  int sweeps = 0;
  do {
    while (++sweeps < kMostSweeps && sweep_forward() > kSettled) {
    }
  } while (grow() && sweeps < kMostSweeps);
  for (int sweep = std::max(1, sweeps - 1); sweep > 0; --sweep) sweep_backward();
  score();
  return scores_;
}

}  // namespace influence
