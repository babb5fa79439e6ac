// Provenance and counts as text, under the names of the columns of calt_info.
#pragma once

#include <cmath>
#include <cstdlib>
#include <map>
#include <string>

namespace influence {

using Summary = std::map<std::string, std::string, std::less<>>;

// Empty if the summary lacks it.
inline std::string text_in(const Summary& summary, const char* name) {
  const auto found = summary.find(name);
  return found == summary.end() ? std::string() : found->second;
}

// NaN, which fails every comparison, if the summary lacks it.
inline double number_in(const Summary& summary, const char* name) {
  const std::string text = text_in(summary, name);
  return text.empty() ? NAN : std::strtod(text.c_str(), nullptr);
}

}  // namespace influence
