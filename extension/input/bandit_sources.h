// The sources that record what a bandit has seen.
#pragma once

#include "core/learn/record.h"
#include "core/model/model.h"
#include "extension/postgres/call.h"

namespace influence::pg {

// The argument `trials`: round, source, target, succeeded. NULL means that there are none yet.
EdgeRecords read_trials(const Call& call, const Model& model);

// The argument `plays`: arm, reward. Returns a record for each of `arms`.
Vec<Record> read_plays(const Call& call, const IdDictionary& arms);

}  // namespace influence::pg
