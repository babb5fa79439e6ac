#pragma once

#include "core/evidence/log_parts.h"
#include "core/evidence/wire.h"

namespace influence {

void write_findings(WireWriter& wire, const LogPart::Findings& findings, const Graph& graph);

// Checks the findings against what was asked and against the shard's census. `final_item` renumbers the shard's items.
LogPart::Findings read_findings(WireReader& wire, const Setting& setting, Span<char> sampled, const Census& census,
                                Span<ItemId> final_item);

}  // namespace influence
