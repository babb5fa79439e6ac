// A model to and from its stored form.
#pragma once

#include "core/model/archive.h"
#include "core/model/model.h"

namespace influence {

void encode_model(const ModelData& model, const std::function<void(std::string_view chunk)>& store);

// Trusts nothing: whoever owns the table can write any bytes into it.
ModelData decode_model(const ArchiveReader& archive);
Summary decode_summary(const ArchiveReader& archive);

}  // namespace influence
