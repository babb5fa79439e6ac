// The text form of a set of ids.
#pragma once

#include <functional>
#include <string_view>

#include "core/graph/ids.h"

namespace influence {

// Reads '{1,2}', '[1, 2]', '(1, 2)' or '1, 2'. Spaces around an element are dropped. An element in double quotes (with
// backslash escapes) or single quotes (doubled to escape) is taken as it is. An unquoted NULL is an error.
void parse_id_set(std::string_view text, const std::function<void(std::string_view element)>& visit);

// Appends an element to a list that `parse_id_set` can read, in quotes only if it needs them.
void append_to_id_set(std::string& list, const Id& id);

}  // namespace influence
