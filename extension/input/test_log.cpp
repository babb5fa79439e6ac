#include "extension/input/test_log.h"

namespace influence::pg {
namespace {

void keep_first_lists(Lists<Action>& lists, uint32_t count) {
  lists.offsets.resize(size_t{count} + 1);
  lists.values.resize(lists.offsets.back());
}

}  // namespace

TestLog::TestLog(const Call& call, const Model& model, WithOutsiders /*tag*/, double as_of, bool with_shares)
    : LogRows(call, model, model.nodes, as_of, with_shares) {
  outsiders.resize(items.size());
  for (size_t entry = log.first.offsets[model.nodes.size()]; entry < log.first.values.size(); ++entry) {
    checkpoint();
    ++outsiders[log.first.values[entry].item];
  }
  if (log.size() > 0 && log.first.offsets[model.nodes.size()] == 0) {
    throw Error(Fault::kInvalidData, "no node of actions is in the model",
                "Check that it uses the same ids as calt_nodes().");
  }
}

TestLog::TestLog(const Call& call, const Model& model, double as_of, bool with_shares)
    : TestLog(call, model, WithOutsiders(), as_of, with_shares) {
  std::erase_if(referrals, [&](const Referral& referral) {
    return std::max(referral.node, referral.referrer) >= model.nodes.size();
  });
  keep_first_lists(log.first, model.nodes.size());
  keep_first_lists(log.repeats, model.nodes.size());
  other_nodes = {};
}

TestLog::ItemCounts TestLog::count_items(const Model& model) const {
  ItemCounts counts;
  const Vec<uint32_t> actors = log.count_actors();
  for (ItemId item = 0; item < items.size(); ++item) {
    checkpoint();
    if (actors[item] + outsiders[item] == 0) continue;
    ++counts.items;
    counts.trained += model.trained_items.find(items[item]) ? 1 : 0;
  }
  if (counts.trained > 0) {
    notify("the model was trained on " + std::to_string(counts.trained) + " of these " + std::to_string(counts.items) +
           " items, which flatters it");
  }
  return counts;
}

}  // namespace influence::pg
