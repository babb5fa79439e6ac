#include "tests/hostile/families.h"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <random>

namespace hostile {
namespace {

constexpr double kWork = 3e7;

// The standard fixes the engine's output but not that of its distributions.
class Dice {
 public:
  Dice(unsigned family, unsigned number) : engine_(uint64_t{family} << 32 | number) {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  double scale(double low, double high) { return std::exp(between(std::log(low), std::log(high))); }
  int below(int bound) { return static_cast<int>(engine_() % bound); }

 private:
  std::mt19937_64 engine_;
};

enum class Beyond { kHub, kFire, kChain, kWhale };

// Joins parts by single edges, so that under LT as under IC the chances along the way multiply. No two features meet
// on a path, so their gains add up.
class Builder {
 public:
  // A node and the chance that the seed reaches it.
  struct Place {
    int node;
    Truth chance;
  };
  // A node and the value that it reaches, its own included.
  struct Part {
    int entry;
    Truth value;
  };

  Builder(unsigned family, unsigned number, bool has_values = false)
      : dice(family, number), network_{number % 2 == 1}, unit_(has_values ? dice.scale(1e-9, 1e9) : 0) {
    add_node();
    link(add_node(), kSeed, 0.5);
    base_ = {value(kSeed)};
    const double weight = dice.between(0.1, 0.6);
    for (int leaves = static_cast<int>(dice.scale(1, 150)); leaves > 0; --leaves) follow(seed(), weight);
  }

  static Place seed() { return {kSeed, {1}}; }
  double spread() const { return base_.mean; }

  Place follow(const Place& from, double weight) {
    const Part next = single();
    join(from, next, weight);
    return {next.entry, from.chance * Truth{weight}};
  }

  // The end of a path with this chance, which is spread over its edges or all on one.
  Place path(Place from, int hops, double chance) {
    const int weak = dice.below(2) == 0 ? dice.below(std::max(hops, 1)) : -1;
    for (int hop = 0; hop < hops; ++hop) {
      from = follow(from, weak < 0 ? std::pow(chance, 1.0 / hops) : hop == weak ? chance : 1);
    }
    return from;
  }

  // A member of a clique, in which walks far outnumber paths.
  Place clique(const Place& from) {
    const int size = 8 + dice.below(30);
    Network inner{network_.is_threshold, std::vector<Network::Node>(size)};
    const double weight = (network_.is_threshold ? dice.between(0.8, 1) : dice.between(1, 4)) / (size - 1);
    for (int source = 0; source < size; ++source) {
      for (int target = 1; target < size; ++target) {
        if (source != target) inner.nodes[source].edges.push_back({target, weight, 0});
      }
    }
    const Part part = embed(inner);
    const double entering = dice.between(0.3, 1);
    join(from, part, entering);
    entries_[part.entry + size - 1] = part.entry;
    // All members but the first are alike.
    return {part.entry + size - 1, from.chance * Truth{entering / (size - 1)} * (part.value - Truth{1})};
  }

  Part beyond(Beyond kind) {
    const int size = static_cast<int>(dice.scale(1000, 30000));
    if (kind == Beyond::kFire) return embed(community(size));
    Part part = single();
    if (kind == Beyond::kWhale) return {part.entry, {network_.nodes[part.entry].value = unit_ * dice.scale(1e4, 1e8)}};
    const double weight = kind == Beyond::kChain || dice.below(2) == 0 ? 1 : dice.between(0.2, 1);
    for (int count = 0; count < size; ++count) {
      const int node = add_node();
      link(kind == Beyond::kChain ? node - 1 : part.entry, node, weight);
      part.value.mean += weight * value(node);
    }
    return part;
  }

  // Leads to the part by a path that makes it worth about this much. With `opened`, only a new feature gives the last
  // edge any weight, or the first.
  void bridge(Place from, const Part& part, double worth, bool opened) {
    const double chance = std::min(worth / part.value.mean / from.chance.mean, 0.5);
    const int hops = dice.below(3) == 0 ? 0 : dice.below(12);
    const double last = hops == 0 ? chance : std::pow(chance, dice.below(3) / 2.0);
    if (opened && hops > 0 && dice.below(2) == 0) return open(from, lead_to(part, hops, chance / last), last);
    from = path(from, hops, chance / last);
    opened ? open(from, part, last) : join(from, part, last);
  }

  // A new feature whose audience follows `from`, and which gains this much.
  void audience(const Place& from, int size, double gain) {
    const double weight = dice.between(0.001, 0.05);
    const int first = static_cast<int>(network_.nodes.size());
    double total = 0;
    for (int count = 0; count < size; ++count) total += value(add_node());
    const double boost = std::min(gain / total / from.chance.mean, 0.9);
    for (int node = first; node < first + size; ++node) interest(from.node, node, weight, boost);
    for (int node = first; node < first + size; ++node) {
      credit(from.node, node, from.chance * Truth{weight * value(node)});
      credit(from.node, node, from.chance * Truth{boost * value(node)}, static_cast<int>(gains_.size()));
    }
    base_ = base_ + from.chance * Truth{weight * total};
    gains_.push_back(from.chance * Truth{boost * total});
  }

  // Features that are easy to see, each of which gains less than those so far. There are a few, or hundreds.
  void decoys() {
    const double most = gains_.empty() ? 0.1 * spread() : 0.7 * std::ranges::max(gains_, {}, &Truth::mean).mean;
    for (int count = dice.below(3) == 0 ? 200 + dice.below(900) : 2 + dice.below(6); count > 0; --count) {
      audience(dice.below(2) == 0 ? seed() : follow(seed(), 0.05), 1 + dice.below(8), most * dice.scale(0.02, 1));
    }
  }

  Case finish() {
    decoys();
    // Neither the first id nor the last says which feature is best.
    const int count = static_cast<int>(gains_.size());
    const int shift = dice.below(count);
    std::rotate(gains_.rbegin(), gains_.rbegin() + shift, gains_.rend());
    for (Network::Node& node : network_.nodes) {
      for (int& feature : node.interests) feature = (feature + shift) % count;
    }
    std::vector<int> best(count);
    std::iota(best.begin(), best.end(), 0);
    std::ranges::stable_sort(best, std::greater(), [&](int feature) { return gains_[feature].mean; });
    best.resize(1 + dice.below(2));
    std::map<int, Truth> cuts = cuts_with((best[0] + count - shift) % count);
    const auto gain = [gains = gains_](const Message& message) {
      Truth total;
      for (const int feature : message) total = total + gains[feature];
      return total;
    };
    const auto spread = [gain, base = base_](const Message& message) { return base + gain(message); };
    return {std::move(network_), unit_ > 0, count, best, spread, gain, std::move(cuts)};
  }

  Dice dice;

 private:
  // Values have Pareto's distribution, with no variance.
  int add_node() {
    network_.nodes.push_back({unit_ > 0 ? unit_ * std::pow(dice.between(1e-7, 1), -0.9) : 1});
    return static_cast<int>(network_.nodes.size()) - 1;
  }
  double value(int node) const { return network_.nodes[node].value; }
  void link(int source, int target, double weight, double boost = 0) {
    network_.nodes[source].edges.push_back({target, weight, boost});
  }
  void interest(int source, int target, double weight, double boost) {
    link(source, target, weight, boost);
    network_.nodes[target].interests.push_back(static_cast<int>(gains_.size()));
  }

  // Parts form a tree, so a part's value is lost with its own entry and with each one on the way to it.
  void credit(int from, int entry, const Truth& amount, int feature = -1) {
    entries_[entry] = from;
    credits_.push_back({entry, feature, amount});
  }
  std::map<int, Truth> cuts_with(int feature) const {
    std::map<int, Truth> cuts;
    for (const Credit& credit : credits_) {
      if (credit.feature >= 0 && credit.feature != feature) continue;
      for (int node = credit.entry; node != kSeed; node = entries_.at(node)) cuts[node] = cuts[node] + credit.amount;
    }
    return cuts;
  }

  Part single() {
    const int node = add_node();
    return {node, {value(node)}};
  }
  void join(const Place& from, const Part& part, double weight) {
    link(from.node, part.entry, weight);
    credit(from.node, part.entry, from.chance * Truth{weight} * part.value);
    base_ = base_ + from.chance * Truth{weight} * part.value;
  }
  void open(const Place& from, const Part& part, double boost) {
    interest(from.node, part.entry, 0, boost);
    credit(from.node, part.entry, from.chance * Truth{boost} * part.value, static_cast<int>(gains_.size()));
    gains_.push_back(from.chance * Truth{boost} * part.value);
  }
  Part lead_to(Part part, int hops, double chance) {
    for (int hop = 0; hop < hops; ++hop) {
      const Part before = single();
      link(before.entry, part.entry, std::pow(chance, 1.0 / hops));
      part = {before.entry, before.value + Truth{std::pow(chance, 1.0 / hops)} * part.value};
    }
    return part;
  }

  // No edge leads to the first node of `inner`, and each node is worth 1.
  Part embed(Network inner) {
    const Part part{static_cast<int>(network_.nodes.size()), simulate(inner, 0, {}, kWork)};
    for (Network::Node& node : inner.nodes) {
      for (Network::Edge& edge : node.edges) edge.target += part.entry;
      network_.nodes.push_back(std::move(node));
    }
    return part;
  }

  // Under IC a cascade here dies early or floods it. Under LT it is a tree with weak edges across.
  Network community(int size) {
    Network inner{network_.is_threshold, std::vector<Network::Node>(size)};
    const double strong = network_.is_threshold ? dice.between(0.8, 0.97) : dice.between(0.22, 0.4);
    for (int target = 1; target < size; ++target) {
      std::set<int> sources{(target - 1) / 3};
      while (sources.size() < 6) {
        if (const int source = dice.below(size); source != target) sources.insert(source);
      }
      for (const int source : sources) {
        const bool is_weak = network_.is_threshold && source != (target - 1) / 3;
        inner.nodes[source].edges.push_back({target, is_weak ? (1 - strong) / 6 : strong, 0});
      }
    }
    return inner;
  }

  struct Credit {
    int entry, feature;  // -1 if it needs none
    Truth amount;
  };

  Network network_;
  std::map<int, int> entries_;  // the one before each
  std::vector<Credit> credits_;
  double unit_;
  Truth base_;
  std::vector<Truth> gains_;
};

enum Trait : unsigned { kPlain = 0, kFromClique = 1, kOpened = 2, kValued = 4 };

Family bridges(const std::string& name, unsigned traits, const std::vector<Beyond>& kinds) {
  return {name, [=](unsigned number) {
            Builder builder(8 * static_cast<unsigned>(kinds[0]) + traits, number, (traits & kValued) != 0);
            const Builder::Place from = (traits & kFromClique) != 0 ? builder.clique(Builder::seed()) : Builder::seed();
            const Builder::Part part = builder.beyond(kinds[number / 2 % kinds.size()]);
            builder.bridge(from, part, builder.spread() * builder.dice.scale(0.04, 2), (traits & kOpened) != 0);
            return builder.finish();
          }};
}

Case audience_behind_hub(unsigned number) {
  Builder builder(100, number);
  const int hops = 1 + builder.dice.below(4);
  const Builder::Place hub = builder.path(Builder::seed(), hops, builder.dice.scale(1e-4, 0.05));
  const int size = static_cast<int>(builder.dice.scale(2000, 50000));
  builder.audience(hub, size, hub.chance.mean * size * builder.dice.between(0.05, 0.5));
  return builder.finish();
}

// Uneven weights on a square lattice, which the best features bring close to percolating.
Network grid_network(Dice& dice, bool is_threshold, int features) {
  const int side = 25 + dice.below(15);
  const double most = is_threshold ? 0.25 : dice.between(0.6, 0.75);
  Network network{is_threshold, std::vector<Network::Node>(2 + side * side)};
  network.nodes[kBystander].edges.push_back({kSeed, 0.5, 0});
  for (int cell = 0; cell < side * side; ++cell) {
    network.nodes[2 + cell].interests = {dice.below(features / 2), features / 2 + dice.below(features / 2)};
    if (cell % (side * side / 3) == side / 2) {
      network.nodes[kSeed].edges.push_back({2 + cell, 1, 0});
      continue;
    }
    const int column = cell % side;
    for (const int source : {cell - side, cell + side, column > 0 ? cell - 1 : -1, column + 1 < side ? cell + 1 : -1}) {
      if (source < 0 || source >= side * side) continue;
      const double weight = most * dice.between(is_threshold ? 0.7 : 0.1, 1);
      const double boost = is_threshold ? (most - weight) / 2 : dice.scale(0.02, 0.5);
      network.nodes[2 + source].edges.push_back({2 + cell, weight, boost});
    }
  }
  return network;
}

Case near_critical_grid(unsigned number) {
  constexpr int kFeatures = 16;
  Dice dice(101, number);
  Case grid{grid_network(dice, number % 2 == 1, kFeatures), false, kFeatures};
  Message message;
  while (message.size() < 4) {
    std::map<double, int> by_spread;
    for (int feature = 0; feature < kFeatures; ++feature) {
      Message longer = message;
      if (longer.insert(feature).second) by_spread[simulate(grid.network, kSeed, longer, kWork / 20, 1).mean] = feature;
    }
    message.insert(grid.best.emplace_back(by_spread.rbegin()->second));
  }
  grid.spread = [network = grid.network, known = std::make_shared<std::map<Message, Truth>>()](const Message& asked) {
    if (!known->contains(asked)) (*known)[asked] = simulate(network, kSeed, asked, kWork);
    return known->at(asked);
  };
  grid.gain = [spread = grid.spread](const Message& asked) { return spread(asked) - spread({}); };
  return grid;
}

}  // namespace

const std::vector<Family>& families() {
  using enum Beyond;
  static const std::vector<Family> all{bridges("bridge_to_hub", kPlain, {kHub, kChain}),
                                       bridges("bridge_to_fire", kPlain, {kFire}),
                                       bridges("bridge_from_clique", kFromClique, {kFire, kHub}),
                                       bridges("opened_bridge", kOpened, {kFire, kHub, kChain}),
                                       bridges("opened_from_clique", kOpened | kFromClique, {kHub, kFire}),
                                       bridges("heavy_values", kValued, {kWhale, kHub}),
                                       bridges("opened_values", kValued | kOpened, {kWhale, kHub}),
                                       {"audience_behind_hub", audience_behind_hub},
                                       {"near_critical_grid", near_critical_grid}};
  return all;
}

}  // namespace hostile
