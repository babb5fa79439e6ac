#pragma once

#include "core/topics/bags.h"

namespace influence {

// One frequent term for each topic, such that the terms keep company as unlike each other's as possible. Topics that
// start from these rarely merge two themes or split one, as those from a random start do. Returns fewer than `topics`
// if the texts use fewer terms.
Vec<uint32_t> find_anchors(const Bags& texts, uint32_t terms, uint32_t topics, uint64_t seed);

}  // namespace influence
