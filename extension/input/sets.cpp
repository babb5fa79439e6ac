#include "extension/input/sets.h"

#include <numeric>

#include "core/base/sort.h"
#include "core/graph/id_set.h"

namespace influence::pg {

void for_each_id(const Call& call, const char* argument, const std::function<void(const Id&)>& visit) {
  Id::Buffer buffer;
  parse_id_set(call.text(argument), [&](std::string_view element) { visit(Id::of(element, buffer)); });
}

IdResolver::IdResolver(const Call& call, const IdDictionary& ids, const char* noun)
    : call_(call), ids_(ids), noun_(noun), ignores_unknown_(ignores_unknown(call)) {}

std::optional<uint32_t> IdResolver::find(const Id& id, const char* argument) const {
  const std::optional<uint32_t> found = ids_.find(id);
  if (found || ignores_unknown_) return found;
  throw Error(Fault::kUnknownId, noun_ + " " + quote(id.to_string()) + " in " + argument + " is not in the model",
              "calt_" + noun_ + "s() lists the model's " + noun_ + "s. Pass on_unknown => 'ignore' to allow others.");
}

IdResolver::Set IdResolver::required_set(const char* argument) const {
  Set set;
  std::optional<IdCollector> unknown;
  for_each_id(call_, argument, [&](const Id& id) {
    if (const std::optional<uint32_t> found = find(id, argument)) {
      set.known.push_back(*found);
    } else {
      (unknown ? *unknown : unknown.emplace()).add(id);
    }
  });
  sort_unique(set.known);
  if (unknown) set.unknown = unknown->sorted().dictionary;
  return set;
}

Vec<uint32_t> IdResolver::optional_set(const char* argument) const {
  return call_.is_null(argument) ? Vec<uint32_t>() : required_set(argument).known;
}

Vec<uint32_t> IdResolver::candidates(Span<uint32_t> chosen, const char* candidates, const char* exclude) const {
  Vec<uint32_t> allowed = optional_set(candidates);
  if (call_.is_null(candidates)) {
    allowed.resize(ids_.size());
    std::iota(allowed.begin(), allowed.end(), 0);
  }
  const auto remove = [&](Span<uint32_t> unwanted) {
    if (unwanted.empty()) return;
    Vec<uint32_t> rest;
    rest.reserve(allowed.size());
    std::ranges::set_difference(allowed, unwanted, std::back_inserter(rest));
    allowed = std::move(rest);
  };
  remove(chosen);
  remove(optional_set(exclude));
  return allowed;
}

}  // namespace influence::pg
