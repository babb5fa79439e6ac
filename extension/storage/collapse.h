// A broken load can train a model that scores well, so a retrain is also compared with the model that it replaces.
#pragma once

#include "core/model/model.h"

namespace influence::pg {

// Throws if `fresh` has far fewer edges, actions or adoptions than `stored`. A figure that either lacks is not
// compared.
void require_no_collapse(const std::string& model_name, const Summary& stored, const Summary& fresh);

}  // namespace influence::pg
