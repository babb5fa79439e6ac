#include "extension/input/node_groups.h"

#include <bit>

#include "core/base/sort.h"
#include "core/graph/id_collector.h"
#include "extension/input/row_source.h"

extern "C" {
#include "utils/json.h"
}

namespace influence::pg {
namespace {

void sort_members(Vec<NodeId>& members, uint32_t node_count) {
  // Work in proportion to the nodes pays once there is a member for every so many of them.
  constexpr size_t kNodesPerMember = 64;
  if (members.size() * kNodesPerMember < node_count) return sort_unique(members);
  Vec<uint64_t> words(node_count / 64 + 1);
  for (const NodeId node : members) words[node / 64] |= uint64_t{1} << (node % 64);
  members.clear();
  for (uint32_t word = 0; word < words.size(); ++word) {
    checkpoint();
    for (uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
      members.push_back(64 * word + std::countr_zero(bits));
  }
}

}  // namespace

std::string NodeGroups::to_json(Span<double> numbers) const {
  std::string json;
  for (uint32_t name = 0, next = 0; name < names.size(); ++name) {
    const std::string text = names[name].to_string();
    json += name == 0 ? '{' : ',';
    json += pg_call([&] {
      StringInfo quoted = makeStringInfo();
      escape_json(quoted, text.c_str());
      return quoted->data;
    });
    json += ':';
    json += has_value[name] ? format_number(numbers[next++]) : "null";
  }
  return json + '}';
}

NodeGroups read_node_groups(const Call& call, const Scenario& scenario) {
  constexpr uint32_t kMostGroups = 1000;
  IdCollector names;
  Vec<Vec<NodeId>> by_arrival;
  // "group" is a reserved word, so the column goes by group_id in our own query.
  RowSource(call, "groups", {{"node"}, {.name = "group_id", .other_name = "group"}}).read([&](Row row) {
    if (!row[0].id || !row[1].id) return;
    const uint32_t group = names.add(*row[1].id);
    if (group == kMostGroups) {
      throw Error(Fault::kLimitExceeded, "groups has more than 1,000 groups", "Merge the small ones.");
    }
    if (group == by_arrival.size()) by_arrival.emplace_back();
    if (const auto node = scenario.model.nodes.find(*row[0].id)) by_arrival[group].push_back(*node);
  });
  if (std::ranges::all_of(by_arrival, &Vec<NodeId>::empty)) {
    throw Error(Fault::kInvalidData, "groups has no row with both a node of the model and a group",
                "Check that its query finds rows, and uses the same ids as calt_nodes().");
  }

  IdCollector::Sorted sorted = names.sorted();
  Vec<Vec<NodeId>> by_name(by_arrival.size());
  for (size_t group = 0; group < by_arrival.size(); ++group)
    by_name[sorted.final_number[group]] = std::move(by_arrival[group]);
  NodeGroups groups{std::move(sorted.dictionary), {}, {}};
  for (Vec<NodeId>& nodes : by_name) {
    sort_members(nodes, scenario.model.nodes.size());
    groups.has_value.push_back(scenario.value(nodes) > 0);
    if (!groups.has_value.back()) continue;
    groups.members.values.insert(groups.members.values.end(), nodes.begin(), nodes.end());
    groups.members.close_list();
  }
  if (groups.members.count() == 0) {
    throw Error(Fault::kInvalidData, "every node of groups is worth 0 in node_values",
                "Give a value above 0 to a member of a group, or leave one of the two out.");
  }
  return groups;
}

}  // namespace influence::pg
