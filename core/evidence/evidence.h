// All that the paper's learner knows of a log.
#pragma once

#include "core/evidence/overlaps.h"
#include "core/evidence/profiles.h"

namespace influence {

struct Evidence {
  Profiles profiles;
  Overlaps overlaps;
};

}  // namespace influence
