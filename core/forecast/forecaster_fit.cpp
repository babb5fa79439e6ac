#include "core/forecast/forecaster_fit.h"

#include "core/base/build_lists.h"
#include "core/base/sort.h"
#include "core/forecast/growth_fit.h"
#include "core/forecast/succession_fit.h"

namespace influence {
namespace {

constexpr size_t kSampleSize = 16384;

// The positive ages of the items at an even sample of their actions, ascending.
Vec<double> sample_ages(const Lists<Event>& actors) {
  const size_t stride = actors.values.size() / (4 * kSampleSize) + 1;
  Vec<double> ages;
  for (size_t index = 0, item = 0; index < actors.values.size(); index += stride) {
    checkpoint();
    while (actors.offsets[item + 1] <= index) ++item;
    const double age = actors.values[index].time - actors.values[actors.offsets[item]].time;
    if (age > 0) ages.push_back(age);
  }
  sort_cancellably(ages);
  return ages;
}

}  // namespace

// If each edge's ends share items at a rate of their own, those with none are at least f1^2 / (2 f2), where f1 and f2
// have one and two (Chao, 1984). A quarter of that leaves room for chance.
bool seems_drawn_from(const Graph& graph, const ActionLog& log) {
  std::array<double, 4> edges_sharing{};
  const size_t stride = graph.edge_count() / kSampleSize + 1;
  NodeId target = 0;
  for (size_t edge = 0; edge < graph.edge_count(); edge += stride) {
    while (graph.sources.end(target) <= edge) ++target;
    NodeId shorter = graph.source(static_cast<EdgeId>(edge));
    NodeId longer = target;
    if (log.first.length(shorter) > log.first.length(longer)) std::swap(shorter, longer);
    size_t shared = 0;
    for (const Action& action : log.first[shorter]) {
      checkpoint();
      if (log.first_time(longer, action.item) != kNever && ++shared + 1 == edges_sharing.size()) break;
    }
    ++edges_sharing[shared];
  }
  return 4 * edges_sharing[0] < edges_sharing[1] * (edges_sharing[1] - 1) / (2 * (edges_sharing[2] + 1));
}

Foresight learn_forecaster(const Graph& graph, const History& history, const Rehearsal& rehearsal, uint64_t seed) {
  report_progress("learning how items go on");
  Lists<Event> actors = group_by_item(history.log);
  for_each_key(actors.count(), [&](ItemId item) { order_actors(actors[item]); });
  const Vec<double> ages = sample_ages(actors);
  if (ages.empty()) return {};
  // Hardly anything happens sooner, so finer differences of time are noise.
  const double unit = std::max(ages[ages.size() / 100], 1.0);
  return {learn_succession(history, actors, rehearsal, unit, seed),
          learn_growth(history, actors, ages, rehearsal, !seems_drawn_from(graph, history.log), unit, seed)};
}

}  // namespace influence
