// The check that comes with training: fit the past of a log, and predict the rest.
#pragma once

#include "core/check/train.h"
#include "core/forecast/rehearsal.h"

namespace influence {

// What bounds the check's time and memory, whatever the size of the log.
struct HoldoutLimits {
  size_t actions = 1'000'000;
  double pairs = 2'000'000;     // of an action on a held-out item and a follower of its actor
  double late_pairs = 500'000;  // those after the cut, which each make at most one landmark
};

struct HoldoutScores {
  size_t items = 0;
  uint64_t adoptions = 0;
  double predicted_adoptions = 0;

  struct Aucs {
    double model, content_blind, baseline;
  };
  std::optional<Aucs> auc{};
};

// Empty if nothing comes after the cut, or nothing can be learned before it.
std::optional<Rehearsal> rehearse(const Network& network, const IdDictionary& items, const History& history,
                                  const TrainOptions& options, const HoldoutLimits& limits = {});

HoldoutScores check_on_latest(const Rehearsal& rehearsal, const History& history, uint64_t random_seed,
                              const HoldoutLimits& limits = {});

}  // namespace influence
