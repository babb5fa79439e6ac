// Content-aware credit assignment: Algorithm 4 and Equations 13 and 14 of Khurana, Logins and Karras (CIKM 2020).
#pragma once

#include "core/evidence/history.h"
#include "core/model/model.h"

namespace influence {

// The model has its network, and gets its weights. Returns each item's adoptions.
Vec<uint32_t> fit_caca(ModelData& model, const History& history);

}  // namespace influence
