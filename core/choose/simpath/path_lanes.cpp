#include "core/choose/simpath/path_lanes.h"

#include <array>
#include <bit>

#include "core/base/simd.h"
#include "core/base/sort.h"
#include "core/diffusion/lazy_nodes.h"

namespace influence {
namespace {

using ByMessage = std::array<double, kMessagesPerWalk>;

class SharedWalk {
 public:
  SharedWalk(const Scenario& scenario, Span<NodeId> seeds, Span<const Message*> messages, double eta)
      : scenario_(scenario),
        seeds_(seeds),
        eta_(std::max(eta, std::numeric_limits<double>::min())),
        weights_(scenario.model.derived<Weights>()),
        out_edges_(scenario.model.derived<OutEdges>()),
        lanes_with_(scenario.model.features.size()),
        nodes_(scenario.model) {
    for (size_t lane = 0; lane < messages.size(); ++lane) {
      const Appeal appeal(scenario.model, *messages[lane]);
      appeals_.push_back({appeal.value(), appeal.dilution()});
      for (const FeatureId feature : *messages[lane]) lanes_with_[feature] |= 1U << lane;
    }
  }

  ByMessage run() {
    ByMessage certain{};
    certain.fill(1);
    sums_.fill(scenario_.value(seeds_));
    vectorised([&] {
      for (const NodeId seed : seeds_) {
        for (enter(node(seed), certain); !path_.empty();) advance();
      }
    });
    return sums_;
  }

 private:
  struct Node;
  struct Step {
    Node* target;
    const ByMessage* weights;  // kept once a path takes it, which most steps never see
  };
  // A node's steps, in the order of its OutEdges. Those to seeds weigh 0.
  struct Row {
    ByMessage total{};  // of the weights times the targets' values
    std::span<Step> steps;
    // For the steps that may be extended: their greatest weight, rounded up, and their place. Sorted on first use.
    std::span<uint64_t> keys;
    float ceiling = 0;
    bool is_sorted = false;
  };
  struct Node {
    NodeId id;
    uint32_t index;
    bool is_on_path = false;
    double value = 0;
    Row* row = nullptr;
    std::array<Weights::Into, kMessagesPerWalk> into;
  };
  struct Frame {
    ByMessage probabilities;
    double greatest;
    Node* node;
    size_t next = 0;
  };
  struct Scale {
    double appeal, dilution;
  };

  // Positive floats sort like their bits.
  static uint64_t to_key(float ceiling, uint32_t place) {
    return uint64_t{~std::bit_cast<uint32_t>(ceiling)} << 32 | place;
  }
  static float ceiling_of(uint64_t key) { return std::bit_cast<float>(~static_cast<uint32_t>(key >> 32)); }

  Node& node(NodeId id) {
    return nodes_.get(id, [this](Node& made) { describe(made); });
  }

  void describe(Node& made) const {
    if (std::ranges::binary_search(seeds_, made.id)) return;
    made.value = scenario_.value(made.id);
    ByMessage matches{};
    for (const FeatureId feature : scenario_.model.interests[made.id]) {
      for (uint32_t lanes = lanes_with_[feature]; lanes != 0; lanes &= lanes - 1) {
        matches[std::countr_zero(lanes)] += scenario_.model.strength[feature];
      }
    }
    for (size_t lane = 0; lane < appeals_.size(); ++lane) {
      const auto [appeal, dilution] = appeals_[lane];
      made.into[lane] = scenario_.into(weights_, made.id, Range::at(matches[lane] * dilution), Range::at(appeal));
    }
  }

  Row& make_row(NodeId source) {
    const Span<OutEdge> edges = out_edges_[source];
    Arena& arena = nodes_.arena();
    Row& row = *arena.make<Row>();
    row.steps = {arena.make<Step>(edges.size()), edges.size()};
    auto* keys = arena.make<uint64_t>(edges.size());
    for (uint32_t place = 0; place < edges.size(); ++place) {
      checkpoint();
      const auto [id, edge] = edges[place];
      Node& target = node(id);
      row.steps[place] = {&target, nullptr};
      double greatest = 0;
      for (size_t lane = 0; lane < kMessagesPerWalk; ++lane) {
        const double weight = target.into[lane](edge);
        row.total[lane] += weight * target.value;
        greatest = std::max(greatest, weight);
      }
      if (greatest < eta_ || out_edges_.length(id) == 0) continue;
      const float ceiling = std::max(static_cast<float>(greatest * (1 + 1e-6)), std::numeric_limits<float>::min());
      row.ceiling = std::max(row.ceiling, ceiling);
      row.keys = {keys, row.keys.size() + 1};
      row.keys.back() = to_key(ceiling, place);
    }
    return row;
  }

  const ByMessage& weights_of(const Node& source, size_t place) {
    Step& step = source.row->steps[place];
    if (step.weights != nullptr) return *step.weights;
    ByMessage& weights = *nodes_.arena().make<ByMessage>();
    const EdgeId edge = out_edges_[source.id][place].edge;
    for (size_t lane = 0; lane < kMessagesPerWalk; ++lane) weights[lane] = step.target->into[lane](edge);
    return *(step.weights = &weights);
  }

  // The places of the steps that lead to a node on the path.
  template <class Visit>
  void for_each_step_back(const Node& source, const Visit& visit) const {
    constexpr size_t kStepsPerSearch = 4;
    const Span<Step> steps = source.row->steps;
    if (steps.size() <= kStepsPerSearch * path_.size()) {
      for (size_t place = 0; place < steps.size(); ++place) {
        if (steps[place].target->is_on_path) visit(place);
      }
      return;
    }
    const Span<OutEdge> edges = out_edges_[source.id];
    for (size_t depth = 1; depth < path_.size(); ++depth) {
      const NodeId visited = path_[depth].node->id;
      const auto found = std::ranges::lower_bound(edges, visited, {}, &OutEdge::target);
      if (found != edges.end() && found->target == visited) visit(found - edges.begin());
    }
  }

  // Counts the steps out of a path's last node, and puts the node on the path if one of them may be extended.
  void enter(Node& last, const ByMessage& probabilities) {
    const double greatest = std::ranges::max(probabilities);
    if (greatest == 0) return;
    if (last.row == nullptr) last.row = &make_row(last.id);
    Row& row = *last.row;
    ByMessage total = row.total;
    for_each_step_back(last, [&](size_t place) {
      const ByMessage& weights = weights_of(last, place);
      const double value = row.steps[place].target->value;
      for (size_t lane = 0; lane < kMessagesPerWalk; ++lane) total[lane] -= weights[lane] * value;
    });
    for (size_t lane = 0; lane < kMessagesPerWalk; ++lane) sums_[lane] += probabilities[lane] * total[lane];
    if (greatest * row.ceiling < eta_) return;
    if (!std::exchange(row.is_sorted, true)) sort_cancellably(row.keys);
    last.is_on_path = true;
    path_.push_back({probabilities, greatest, &last});
  }

  void advance() {
    checkpoint();
    Frame& frame = path_.back();
    const Row& row = *frame.node->row;
    if (frame.next == row.keys.size() || frame.greatest * ceiling_of(row.keys[frame.next]) < eta_) {
      frame.node->is_on_path = false;
      path_.pop_back();
      return;
    }
    const auto place = static_cast<uint32_t>(row.keys[frame.next++]);
    Node& target = *row.steps[place].target;
    if (target.is_on_path) return;
    const ByMessage& weights = weights_of(*frame.node, place);
    ByMessage extended;
    for (size_t lane = 0; lane < kMessagesPerWalk; ++lane) {
      const double probability = frame.probabilities[lane] * weights[lane];
      extended[lane] = probability >= eta_ ? probability : 0;
    }
    enter(target, extended);
  }

  const Scenario& scenario_;
  Span<NodeId> seeds_;
  double eta_;
  const Weights& weights_;
  const OutEdges& out_edges_;
  Vec<Scale> appeals_;        // by lane
  Vec<uint16_t> lanes_with_;  // by feature: a bit for each message that has it
  LazyNodes<Node> nodes_;
  Vec<Frame> path_;
  ByMessage sums_{};
};

}  // namespace

Vec<double> pruned_sums(const Scenario& scenario, Span<NodeId> seeds, Span<Message> messages, double eta) {
  // Messages of like appeal extend much the same paths. The longest walks start first.
  Vec<std::pair<double, const Message*>> by_appeal;
  for (const Message& message : messages) by_appeal.emplace_back(-Appeal(scenario.model, message).value(), &message);
  std::ranges::sort(by_appeal);
  // A task may not build these.
  scenario.model.derived<Weights>();
  scenario.model.derived<OutEdges>();
  scenario.model.scratch<SlotPool>();
  Vec<double> sums(messages.size());
  parallel_ranges(messages.size(), kMessagesPerWalk, [&](size_t begin, size_t end) {
    Vec<const Message*> lanes;
    for (size_t place = begin; place < end; ++place) lanes.push_back(by_appeal[place].second);
    const ByMessage walked = SharedWalk(scenario, seeds, lanes, eta).run();
    for (size_t lane = 0; lane < lanes.size(); ++lane) sums[lanes[lane] - messages.data()] = walked[lane];
  });
  return sums;
}

}  // namespace influence
