#include "core/choose/simpath/path_lanes.h"

#include <array>

#include "core/base/simd.h"
#include "core/base/sort.h"
#include "core/choose/simpath/ceilings.h"
#include "core/diffusion/lanes.h"

namespace influence {
namespace {

using ByMessage = LaneValues<kMostLanes>;

class SharedWalk {
 public:
  // The launches differ in their messages alone.
  SharedWalk(const Scenario& scenario, Span<Launch> launches, double eta)
      : scenario_(scenario),
        seeds_(launches[0].seeds),
        lanes_(launches.size()),
        eta_(std::max(eta, std::numeric_limits<double>::min())),
        weights_(scenario.model.derived<Weights>()),
        out_edges_(scenario.model.derived<OutEdges>()),
        setup_(scenario, launches),
        nodes_(scenario.model) {}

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
    // A `ceiling_key` for each step that may be extended. They are sorted on first use.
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
    std::array<Weights::Into, kMostLanes> into;
  };
  struct Frame {
    ByMessage probabilities;
    double greatest;
    Node* node;
    size_t next = 0;
  };

  Node& node(NodeId id) {
    return nodes_.get(id, [this](Node& made) { describe(made); });
  }

  void describe(Node& made) const {
    if (setup_.lanes_seeding(made.id) != 0) return;
    made.value = scenario_.value(made.id);
    const ByMessage matches = setup_.matches<kMostLanes>(weights_, made.id);
    for (size_t lane = 0; lane < lanes_; ++lane)
      made.into[lane] = scenario_.into(weights_, made.id, Range::at(matches[lane]), Range::at(setup_.appeals()[lane]));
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
      for (size_t lane = 0; lane < kMostLanes; ++lane) {
        const double weight = target.into[lane](edge);
        row.total[lane] += weight * target.value;
        greatest = std::max(greatest, weight);
      }
      if (greatest < eta_ || out_edges_.length(id) == 0) continue;
      const float ceiling = ceiling_above(greatest);
      row.ceiling = std::max(row.ceiling, ceiling);
      row.keys = {keys, row.keys.size() + 1};
      row.keys.back() = ceiling_key(ceiling, place);
    }
    return row;
  }

  const ByMessage& weights_of(const Node& source, size_t place) {
    Step& step = source.row->steps[place];
    if (step.weights != nullptr) return *step.weights;
    ByMessage& weights = *nodes_.arena().make<ByMessage>();
    const EdgeId edge = out_edges_[source.id][place].edge;
    for (size_t lane = 0; lane < kMostLanes; ++lane) weights[lane] = step.target->into[lane](edge);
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
      for (size_t lane = 0; lane < kMostLanes; ++lane) total[lane] -= weights[lane] * value;
    });
    for (size_t lane = 0; lane < kMostLanes; ++lane) sums_[lane] += probabilities[lane] * total[lane];
    if (greatest * row.ceiling < eta_) return;
    if (!std::exchange(row.is_sorted, true)) sort_cancellably(row.keys);
    last.is_on_path = true;
    path_.push_back({probabilities, greatest, &last});
  }

  void advance() {
    checkpoint();
    Frame& frame = path_.back();
    const Row& row = *frame.node->row;
    if (frame.next == row.keys.size() || frame.greatest * ceiling_in(row.keys[frame.next]) < eta_) {
      frame.node->is_on_path = false;
      path_.pop_back();
      return;
    }
    const uint32_t place = position_in(row.keys[frame.next++]);
    Node& target = *row.steps[place].target;
    if (target.is_on_path) return;
    const ByMessage& weights = weights_of(*frame.node, place);
    ByMessage extended;
    for (size_t lane = 0; lane < kMostLanes; ++lane) {
      const double probability = frame.probabilities[lane] * weights[lane];
      extended[lane] = probability >= eta_ ? probability : 0;
    }
    enter(target, extended);
  }

  const Scenario& scenario_;
  Span<NodeId> seeds_;
  size_t lanes_;
  double eta_;
  const Weights& weights_;
  const OutEdges& out_edges_;
  LaneSetup setup_;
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
  prepare_forward_searches(scenario.model);
  Vec<double> sums(messages.size());
  parallel_ranges(messages.size(), kMostLanes, [&](size_t begin, size_t end) {
    Vec<Launch> launches;
    for (size_t place = begin; place < end; ++place) launches.push_back({*by_appeal[place].second, seeds});
    const ByMessage walked = SharedWalk(scenario, launches, eta).run();
    for (size_t place = begin; place < end; ++place)
      sums[by_appeal[place].second - messages.data()] = walked[place - begin];
  });
  return sums;
}

}  // namespace influence
