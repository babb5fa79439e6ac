#pragma once

#include <functional>

#include "core/check/landmarks.h"

namespace influence {

// The chance that a landmark whose node acted later scores above one whose node did not, with ties as half. Only pairs
// within one of up to `most_slices` slices of time count, or else having more of the log left would pass for skill.
// `landmarks` ascend by time. Empty if there is no such pair.
std::optional<double> concurrent_auc(Span<Landmark> landmarks, const std::function<double(const Landmark&)>& score_of,
                                     size_t most_slices = 64);

}  // namespace influence
