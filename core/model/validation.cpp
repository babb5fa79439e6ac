#include "core/model/validation.h"

#include <algorithm>

#include "core/model/archive.h"

namespace influence {
namespace {

template <class T>
void check_offsets(const FrozenLists<T>& lists, const char* what) {
  require_in_range(!lists.offsets.empty() && lists.offsets[0] == 0 &&
                       lists.offsets[lists.count()] == lists.values.size() && std::ranges::is_sorted(lists.offsets),
                   what);
}

void check_ids(const IdDictionary& ids, const char* what) {
  check_offsets(ids.texts, what);
  require_in_range(ids.numbers.size() + ids.texts.count() < UINT32_MAX, what);
  for (uint32_t index = 1; index < ids.size(); ++index) require_in_range(ids[index - 1] < ids[index], what);
}

// Each of `count` lists ascends strictly and stays below `bound`.
void check_sets(const FrozenLists<uint32_t>& lists, uint32_t count, uint32_t bound, const char* what) {
  check_offsets(lists, what);
  require_in_range(lists.count() == count, what);
  for (uint32_t key = 0; key < count; ++key) {
    const Span<uint32_t> list = lists[key];
    require_in_range(
        list.empty() || (list.back() < bound && std::ranges::adjacent_find(list, std::greater_equal()) == list.end()),
        what);
  }
}

template <class T>
void check_numbers(const Frozen<T>& values, size_t count, T largest, const char* what) {
  require_in_range(values.empty() || values.size() == count, what);
  require_in_range(std::ranges::all_of(values, [&](T value) { return value >= 0 && value <= largest; }), what);
}

void check_delays(const Delays& delays) {
  Vec<double> starts;
  Vec<double> rates;
  for (const Delays::Piece& piece : delays.pieces) {
    require_in_range(starts.empty() ? piece.start == 0 : piece.start > starts.back() && piece.start < 1e30, "delays");
    require_in_range(piece.rate >= 1e-30 && piece.rate <= 1e6, "delays");
    starts.push_back(piece.start);
    rates.push_back(piece.rate);
  }
  require_in_range(std::ranges::equal(delays.pieces, Delays::of(starts, rates).pieces, {}, &Delays::Piece::hazard,
                                      &Delays::Piece::hazard),
                   "delays");
}

}  // namespace

void require_in_range(bool holds, const char* what) {
  checkpoint();
  if (!holds) throw_corrupt(std::string("its ") + what + " are out of range");
}

void validate_model(const ModelData& model) {
  check_ids(model.nodes, "node ids");
  check_ids(model.features, "feature ids");
  check_ids(model.trained_items, "item ids");
  const uint32_t nodes = model.nodes.size();
  const uint32_t features = model.features.size();
  check_sets(model.graph.sources, nodes, nodes, "edges");
  require_in_range(model.graph.edge_count() > 0, "edges");
  for (NodeId node = 0; node < nodes; ++node)
    require_in_range(std::ranges::count(model.graph.sources[node], node) == 0, "edges");
  check_sets(model.interests, nodes, features, "interests");
  check_numbers(model.base, model.graph.edge_count(), 1.0, "weights");
  check_numbers(model.boost, model.base.size(), 1.0, "boosts");
  require_in_range(model.strength.size() == features, "strengths");
  check_numbers(model.strength, features, kLargestStrength, "strengths");
  require_in_range(
      model.effect.empty() || (model.effect.size() == features && model.link == Link::kLinear && !model.base.empty()),
      "effects");
  require_in_range(std::ranges::all_of(model.effect, [](double effect) { return std::abs(effect) <= kLargestEffect; }),
                   "effects");
  check_delays(model.delays);
  require_in_range(
      model.background.is_sound(nodes, features) && (!model.background.is_known() || model.delays.are_known()),
      "background rates");
  require_in_range(model.posterior.is_sound(nodes, model.graph.edge_count(), features), "uncertainties");
  require_in_range(model.succession.is_sound(nodes) && model.growth.is_sound(nodes) &&
                       (!(model.succession.is_known() || model.growth.is_known()) ||
                        (model.background.is_known() && !model.base.empty())),
                   "forecasters");
  check_numbers(model.feature_adoptions, features, INT64_MAX, "adoption counts");
  check_numbers(model.node_actions, nodes, UINT32_MAX, "action counts");
  // The sigmoid reads the match as a share of the node's interests.
  require_in_range(
      model.link != Link::kSigmoid || static_cast<size_t>(std::ranges::count(model.strength, 1.0)) == features,
      "strengths");
}

}  // namespace influence
