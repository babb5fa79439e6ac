#include "core/graph/id_set.h"

#include <string>

#include "core/base/error.h"
#include "core/base/parallel.h"

namespace influence {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpaces)));
  return text.substr(0, text.find_last_not_of(kSpaces) + 1);
}

std::string_view strip_brackets(std::string_view text) {
  for (const std::string_view pair : {"{}", "[]", "()"}) {
    if (text.size() >= 2 && text.front() == pair[0] && text.back() == pair[1]) return text.substr(1, text.size() - 2);
  }
  return text;
}

[[noreturn]] void throw_malformed(std::string_view text, const std::string& problem) {
  throw Error(Fault::kInvalidSyntax, "the set " + quote(text) + " " + problem,
              "Write a set as ARRAY[1, 2], '{1,2}' or '1, 2'. An array's elements are taken as they are.");
}

// Moves the quoted element at the start of `rest` into `element`. False if the quote never closes.
bool take_quoted(std::string_view& rest, std::string& element) {
  const char mark = rest.front();
  element.clear();
  for (size_t at = 1; at < rest.size(); ++at) {
    const bool has_next = at + 1 < rest.size();
    if (has_next && (mark == '"' ? rest[at] == '\\' : rest[at] == mark && rest[at + 1] == mark)) {
      ++at;
    } else if (rest[at] == mark) {
      rest = trim(rest.substr(at + 1));
      return true;
    }
    element += rest[at];
  }
  return false;
}

}  // namespace

void parse_id_set(std::string_view text, const std::function<void(std::string_view)>& visit) {
  std::string_view rest = trim(strip_brackets(trim(text)));
  std::string unquoted;
  while (!rest.empty()) {
    checkpoint();
    if (rest.front() == '"' || rest.front() == '\'') {
      if (!take_quoted(rest, unquoted)) throw_malformed(text, "has a quote that is not closed");
      if (!rest.empty() && rest.front() != ',') throw_malformed(text, "lacks a comma after a quoted element");
      visit(unquoted);
    } else {
      const size_t end = std::min(rest.size(), rest.find(','));
      const std::string_view element = trim(rest.substr(0, end));
      if (element.empty()) throw_malformed(text, "has an empty element");
      if (element.find_first_of("{}") != std::string_view::npos) throw_malformed(text, "has a stray brace");
      if (element == "NULL") {
        throw Error(Fault::kNullArgument, "the set " + quote(text) + " contains NULL",
                    "Leave it out, for example with array_remove(ids, NULL).");
      }
      visit(element);
      rest.remove_prefix(end);
    }
    if (!rest.empty()) rest = trim(rest.substr(1));
  }
}

void append_to_id_set(std::string& list, const Id& id) {
  if (!list.empty()) list += ", ";
  const std::string text = id.to_string();
  if (!text.empty() && text != "NULL" && trim(text) == text &&
      text.find_first_of(R"(,"'\{}[]())") == std::string::npos) {
    list += text;
    return;
  }
  list += '"';
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') list += '\\';
    list += letter;
  }
  list += '"';
}

}  // namespace influence
