#pragma once

#include "core/model/model.h"
#include "extension/input/row_source.h"

namespace influence::pg {

// Replaces the model that the text argument `model` names. Construct it before reading any source.
class ModelWriter {
 public:
  // Waits for other writers of that name, then creates the table or checks that it may be replaced.
  // Null `sources` are those that the call does not use.
  ModelWriter(Call& call, std::initializer_list<const RowSource*> sources);

  // Completes the model's summary, stores the model and returns the summary as the call's row.
  void store(ModelData& model);

 private:
  void open_or_create(Oid schema, const char* name);
  void check_same_sources() const;

  Call& call_;
  Oid oid_ = InvalidOid;
  std::string table_;
  Summary sources_;
  Summary stored_;  // empty unless there is a model to protect
};

// The argument `diffusion`.
Diffusion read_diffusion(const Call& call);

// Fills each column of the result from the summary field of the same name.
void emit_summary(Call& call, const std::string& model_name, const Summary& summary);

}  // namespace influence::pg
