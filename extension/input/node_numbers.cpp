#include "extension/input/node_numbers.h"

#include <numeric>

#include "extension/input/row_source.h"

namespace influence::pg {

NodeNumbers read_node_numbers(const Call& call, const Model& model, const char* argument, const char* column,
                              double missing, const IdDictionary& unknown) {
  // Low enough that sums over all nodes, and their squares, stay finite.
  constexpr double kLargest = 1e18;
  constexpr double kUnset = -1;
  if (call.is_null(argument)) return {};

  const uint32_t nodes = model.nodes.size();
  Vec<double> numbers(size_t{nodes} + unknown.size(), kUnset);
  bool any_row = false;
  bool any_match = false;
  RowSource(call, argument, {{"node"}, {column, ValueKind::kNumber}}).read([&](Row row) {
    if (!row[0].id || !row[1].number) return;
    const double number = *row[1].number;
    const auto fail = [&](const std::string& problem, const char* hint) {
      throw Error(Fault::kInvalidData, "node " + quote(row[0].id->to_string()) + " has " + problem + " in " + argument,
                  hint);
    };
    if (!(number >= 0 && number <= kLargest))
      fail(column + (" " + format_number(number)), "Give numbers from 0 to 1e18.");
    any_row = true;
    std::optional<uint32_t> node = model.nodes.find(*row[0].id);
    if (!node && (node = unknown.find(*row[0].id))) *node += nodes;
    if (!node) return;
    any_match = true;
    if (numbers[*node] != kUnset && numbers[*node] != number) {
      fail("two different rows", "Keep one row per node, for example with GROUP BY node.");
    }
    numbers[*node] = number;
  });
  if (!any_row) {
    throw Error(Fault::kInvalidData, argument + std::string(" has no row with both a node and a ") + column,
                "Check its query for a filter or a join that finds nothing, or leave the argument out.");
  }
  if (!any_match) {
    throw Error(Fault::kInvalidData, std::string("no node of ") + argument + " is in the model",
                "Check that it uses the same ids as calt_nodes().");
  }
  std::ranges::replace(numbers, kUnset, missing);
  const double unknown_total = std::accumulate(numbers.begin() + nodes, numbers.end(), 0.0);
  numbers.resize(nodes);
  return {std::move(numbers), unknown_total};
}

NodeNumbers read_values_to_measure(const Call& call, const Model& model, const IdDictionary& unknown_seeds) {
  if (call.is_null("node_values")) return {{}, static_cast<double>(unknown_seeds.size())};
  return read_node_numbers(call, model, "node_values", "value", 0, unknown_seeds);
}

NodeNumbers read_node_values(const Call& call, const Model& model, const IdDictionary& unknown_seeds) {
  NodeNumbers values = read_values_to_measure(call, model, unknown_seeds);
  if (!values.by_node.empty() && std::ranges::max(values.by_node) == 0) {
    throw Error(Fault::kInvalidData, "every node is worth 0 in node_values, so no seed is better than another",
                "Give a value above 0 to a node of the model, or leave the argument out.");
  }
  return values;
}

}  // namespace influence::pg
