// The chance of an action that has several possible causes.
#pragma once

#include "core/model/model.h"

namespace influence {

// The chance that at least one of two neighbours succeeds. Under LT it may exceed 1.
inline double either(Diffusion diffusion, double chance, double other) {
  return chance + (diffusion == Diffusion::kLinearThreshold ? other : other * (1 - chance));
}

// The chance of acting for either reason, given the chance of each.
inline double with_background(double influence, double background) {
  return either(Diffusion::kIndependentCascade, std::min(1.0, influence), background);
}

// 1 - exp(-hazard). Most hazards are so small that a few terms of the series are exact.
inline double chance_of(double hazard) {
  if (hazard > 0x1p-8) return -std::expm1(-hazard);
  return hazard * (1 - hazard * (1.0 / 2 - hazard * (1.0 / 6 - hazard * (1.0 / 24 - hazard * (1.0 / 120)))));
}

}  // namespace influence
