#include "extension/storage/collapse.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/base/error.h"

namespace influence::pg {
namespace {

// The least share of each figure that a retrain keeps. A window over a log swings more than a graph does.
constexpr double kLeastEdges = 0.5;
constexpr double kLeastActions = 0.25;
constexpr double kLeastAdoptions = 0.5;
// A small count can halve by chance, so the loss must also exceed this many standard deviations of a Poisson count.
constexpr double kDeviations = 3;

}  // namespace

void require_no_collapse(const std::string& model_name, const Summary& stored, const Summary& fresh) {
  const auto require = [&](const char* name, double least_share, double scale, const char* causes) {
    const double expected = number_in(stored, name) * scale;
    const double found = number_in(fresh, name);
    if (!(found < least_share * expected && expected - found > kDeviations * std::sqrt(expected))) return;
    throw Error(
        Fault::kFailedCheck,
        "the new model has " + fresh.at(name) + " " + name + ", where " + model_name + " has " + stored.at(name),
        std::string("The stored model is unchanged. Look for ") + causes +
            ". If the change is intended, pass replace => true.");
  };
  require("edges", kLeastEdges, 1, "rows missing from edges");
  require("actions", kLeastActions, 1, "rows missing from actions");
  // A shorter log explains as many fewer adoptions.
  require("adoptions", kLeastAdoptions, std::min(1.0, number_in(fresh, "actions") / number_in(stored, "actions")),
          "reversed edges, node ids that no longer match, coarser times or a shorter max_delay");
}

}  // namespace influence::pg
