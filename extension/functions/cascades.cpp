// influence_reach and influence_simulate.
#include <cmath>

#include "core/base/intervals.h"
#include "core/base/sort.h"
#include "core/cascade/cascade.h"
#include "core/cascade/reach.h"
#include "extension/input/question.h"
#include "extension/storage/model_reader.h"

namespace influence::pg {
namespace {

// Enough for the widest interval, that of a probability of one half.
uint64_t runs_for(double tolerance) {
  return static_cast<uint64_t>(std::min<double>(std::ceil(std::pow(kZ95 / 2 / tolerance, 2)), kMaxRuns));
}

// PostgreSQL keeps a function's rows in a temporary file until it has returned them all.
constexpr double kMostSimulatedRows = 100'000'000;

// Counts the rows before any is written, and stops as soon as the outcome is plain.
void check_simulated_rows(Cascade& cascade, const IdResolver::Set& seeds, NodeId nodes, int64_t runs,
                          uint64_t random_seed) {
  constexpr double kFewestToJudge = 16;
  constexpr double kStandardErrors = 4;
  const double unknown = seeds.unknown.size();
  const double fewest_per_run = unknown + static_cast<double>(seeds.known.size());
  const double most_per_run = unknown + (seeds.known.empty() ? 0 : nodes);
  double rows = 0;
  double squares = 0;
  for (int64_t run = 0;; ++run) {
    const auto done = static_cast<double>(run);
    const auto left = static_cast<double>(runs - run);
    if (rows + left * most_per_run <= kMostSimulatedRows) return;
    double least_per_run = fewest_per_run;
    if (done >= kFewestToJudge) {
      const double mean = rows / done;
      const double error = std::sqrt(std::max(squares / done - mean * mean, 0.0) / done);
      // Halved, since the runs so far may all have been lucky.
      least_per_run = std::max(least_per_run, (mean - kStandardErrors * error) / 2);
    }
    if (rows + left * least_per_run > kMostSimulatedRows) {
      throw Error(Fault::kLimitExceeded, std::to_string(runs) + " runs would give more than 100 million rows",
                  "Ask for fewer runs, or let influence_reach count them: it returns one row for each node.");
    }
    checkpoint();
    cascade.run(world_of_run(random_seed, run), seeds.known);
    const double size = unknown + static_cast<double>(cascade.active().size());
    rows += size;
    squares += size * size;
  }
}

}  // namespace

INFLUENCE_FUNCTION(influence_reach) {
  const OpenModel model = open_model(call);
  const IdResolver::Set seeds = IdResolver::nodes(call, *model).required_set("seeds");
  const uint64_t wanted = runs_for(read_precision(call).tolerance);
  const auto weighted = WeightedGraph::of(*model, read_message(call, *model));
  const uint64_t runs = call.is_null("runs") ? affordable_runs(*weighted, seeds.known, wanted, call.random_seed())
                                             : call.count("runs", 1, kMaxRuns);
  notice_if_capped(call.is_null("runs") && runs < wanted);
  const Vec<uint32_t> counts = count_reach(*weighted, seeds.known, runs, call.random_seed());

  Vec<NodeId> reached;
  for (NodeId node = 0; node < counts.size(); ++node) {
    if (counts[node] > 0) reached.push_back(node);
  }
  sort_cancellably(reached, [&](NodeId a, NodeId b) { return counts[a] != counts[b] ? counts[a] > counts[b] : a < b; });
  for (uint32_t index = 0; index < seeds.unknown.size(); ++index) call.emit({seeds.unknown[index], 1.0, 0.0});
  const auto trials = static_cast<double>(runs);
  for (const NodeId node : reached) {
    const bool is_seed = std::ranges::binary_search(seeds.known, node);
    call.emit({model->nodes[node], counts[node] / trials,
               is_seed ? 0 : kZ95 * std::sqrt(share_variance(counts[node], trials))});
  }
}

INFLUENCE_FUNCTION(influence_simulate) {
  const OpenModel model = open_model(call);
  const IdResolver::Set seeds = IdResolver::nodes(call, *model).required_set("seeds");
  const int64_t runs = call.count("runs", 0, kMaxRuns);
  const uint64_t random_seed = call.random_seed();
  const auto weighted = WeightedGraph::of(*model, read_message(call, *model));
  Cascade cascade(weighted->table<Arcs>());
  check_simulated_rows(cascade, seeds, model->nodes.size(), runs, random_seed);
  for (int64_t run = 1; run <= runs; ++run) {
    report_progress("simulating cascades", static_cast<double>(run), static_cast<double>(runs));
    for (uint32_t index = 0; index < seeds.unknown.size(); ++index)
      call.emit({run, 0, seeds.unknown[index], std::nullopt});
    cascade.enter(world_of_run(random_seed, run - 1));
    for (const NodeId seed : seeds.known) cascade.seed(seed);
    size_t shown = 0;
    int64_t step = 0;
    do {
      for (const auto& [node, parent] : cascade.active().subspan(shown)) {
        call.emit({run, step, model->nodes[node], step == 0 ? Cell(std::nullopt) : Cell(model->nodes[parent])});
      }
      shown = cascade.active().size();
      ++step;
    } while (cascade.step());
  }
}

}  // namespace influence::pg
