#pragma once

#include "core/graph/ids.h"

namespace influence {

struct AgedActor {
  NodeId node;
  double age;  // microseconds since it acted; above 0 only if the model has delays
};

}  // namespace influence
