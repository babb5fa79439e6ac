// The causes of an action as the parts of an additive Poisson model, and a quick way to balance their levels.
#pragma once

#include "core/model/background.h"

namespace influence {

// A cause is a trigger of the background, or influence. A part is a cause and a bin of lags.
inline constexpr size_t kInfluence = kTriggers;
inline constexpr size_t kCauses = kInfluence + 1;
inline constexpr size_t kParts = kCauses * kLagBins;

// A step of EM may be lengthened by less than twice and still converge.
inline constexpr double kOverRelaxation = 1.8;

using ByPart = std::array<double, kParts>;

inline uint8_t part_of(size_t cause, size_t bin) { return static_cast<uint8_t>(cause * kLagBins + bin); }

// A part's rate for one action, or its share of the credit.
struct Rate {
  float amount;
  uint8_t part;
};

// What to multiply each part's level by, given its credit and what it predicts over all the actions.
//
// One step of EM would take the ratio of the two, and crawl where parts can stand in for each other. So many steps are
// taken on a sample of the actions, whose exposures are set so that the first is the same as on all (as in SVRG;
// Johnson and Zhang, 2013). The fixed point is therefore that of the whole log.
ByPart balance_parts(const Lists<Rate>& sample, const ByPart& credit, const ByPart& expected);

// The standard error of the credit for influence, as a share of it, given that other parts can stand in for it. It
// comes from the observed information, whose diagonal is the `squares` of all the actions' shares. The correlations
// between the parts are the sample's.
double error_of_influence(const Lists<Rate>& sample, const ByPart& credit, const ByPart& squares);

}  // namespace influence
