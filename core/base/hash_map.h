#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/base/memory.h"

namespace influence {

template <class Key, class Value>
using HashMap = boost::unordered_flat_map<Key, Value, boost::hash<Key>, std::equal_to<Key>,
                                          CountingAllocator<std::pair<const Key, Value>>>;

}  // namespace influence
