// Finds the best of many messages by successive halving (Karnin, Koren and Somekh, 2013), on common random numbers.
//
// Each round samples the entrants that may still win, and stops early once none can be notably better than the leader.
// Where samples leave doubt, an empirical Bayes estimate leans on the screen's scores as far as they fit the samples.
#pragma once

#include <functional>

#include "core/choose/features/message_sampler.h"

namespace influence {

// Whether a message gains by spreading more or by spreading less.
enum class Goal : uint8_t { kMost, kLeast };

struct Winner {
  size_t entrant;
  Figure gain;  // over the sampler's centre; biased upwards, since it won
};

// There is at least one entrant. A rival that may gain more than the leader by less than the `tolerance` share is not
// pursued. Exact ties go to the earliest.
Winner run_contest(MessageSampler& sampler, Span<Prospect> entrants, const std::function<Message(size_t)>& message_of,
                   double budget, double tolerance, Goal goal = Goal::kMost);

// The places of the `count` most promising: in turn the likeliest and the one with the highest bound.
Vec<uint32_t> most_promising(Span<Prospect> prospects, size_t count);

}  // namespace influence
