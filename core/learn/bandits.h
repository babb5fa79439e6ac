// UCB1 and the weights that CUCB gives to its oracle.
#pragma once

#include <cstdint>

#include "core/learn/record.h"

namespace influence {

// The arms by falling upper bound in this round. Among bounds of 1, the one that is capped the most comes first.
Vec<uint32_t> rank_arms(Span<Record> arms, double round);

Vec<double> upper_bounds(const EdgeRecords& records);

}  // namespace influence
