// Arguments of type id_set, as a model's dense ids.
#pragma once

#include <vector>

#include "core/model/model.h"
#include "extension/postgres/call.h"

namespace influence::pg {

// The elements of a set, in the order given. NULL is an error.
void for_each_id(const Call& call, const char* argument, const std::function<void(const Id&)>& visit);

// The argument `on_unknown`.
inline bool ignores_unknown(const Call& call) { return call.choice("on_unknown", {"error", "ignore"}) == 1; }

// Looks ids up among a model's nodes or features, honouring the call's `on_unknown`.
class IdResolver {
 public:
  static IdResolver nodes(const Call& call, const Model& model) { return {call, model.nodes, "node"}; }
  static IdResolver features(const Call& call, const Model& model) { return {call, model.features, "feature"}; }

  // Empty for an unknown id that is to be ignored.
  std::optional<uint32_t> find(const Id& id, const char* argument) const;

  struct Set {
    Vec<uint32_t> known;  // ascending
    IdDictionary unknown;
  };
  Set required_set(const char* argument) const;
  // NULL is the empty set.
  Vec<uint32_t> optional_set(const char* argument) const;

  // The ascending ids that `candidates` and `exclude` allow, less the ascending ids already `chosen`.
  Vec<uint32_t> candidates(Span<uint32_t> chosen, const char* candidates = "candidates",
                           const char* exclude = "exclude") const;

 private:
  IdResolver(const Call& call, const IdDictionary& ids, const char* noun);

  const Call& call_;
  const IdDictionary& ids_;
  std::string noun_;
  bool ignores_unknown_;
};

// The argument `features`.
inline Message read_message(const Call& call, const Model& model) {
  return IdResolver::features(call, model).optional_set("features");
}

}  // namespace influence::pg
