// A model to and from its stored form.
#pragma once

#include "core/model/archive.h"
#include "core/model/model.h"

namespace influence {

void encode_model(const ModelData& model, const std::function<void(std::string_view chunk)>& store);

// Validates what it reads. Arrays on the shelf were validated by the process that put them there.
ModelData decode_model(const ArchiveReader& archive, Shelf* shelf = nullptr);
Summary decode_summary(const ArchiveReader& archive);

}  // namespace influence
