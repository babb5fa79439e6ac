// The text form of a set of ids.
#pragma once

#include <functional>
#include <string_view>

namespace influence {

// Reads '{1,2}', '[1, 2]', '(1, 2)' or '1, 2'. Spaces around an element are dropped. An element in double quotes (with
// backslash escapes) or single quotes (doubled to escape) is taken as it is. An unquoted NULL is an error.
void parse_id_set(std::string_view text, const std::function<void(std::string_view element)>& visit);

}  // namespace influence
