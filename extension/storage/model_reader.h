#pragma once

#include <memory>

#include "core/model/model.h"
#include "extension/postgres/call.h"

namespace influence::pg {

// Holding the pointer keeps the model in memory, even if a source calls another function meanwhile.
struct OpenModel : std::shared_ptr<const Model> {
  std::string name;
};

// The model that the regclass argument `model` names, from this backend's cache if its table has not changed.
OpenModel open_model(const Call& call);

}  // namespace influence::pg
