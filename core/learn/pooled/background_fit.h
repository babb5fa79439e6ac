// The background's half of the pooled learner. core/model/background.h describes the model.
//
// A node's rate is its share of the present activity, times what the item's launch and earlier actions set off. The
// share leans towards items that interest the node, and towards the ages at which it usually finds them. In-neighbours
// are among the earlier actors of their community, so influence gets credit only for predicting more than those do.
#pragma once

#include "core/graph/communities.h"
#include "core/learn/pooled/earlier_actions.h"
#include "core/learn/pooled/item_factors.h"

namespace influence {

class BackgroundFit {
 public:
  BackgroundFit(const Facts& facts, Span<Communities> communities);

  // Sets what each part and each item predicts, after scaling each cause to predict `totals`.
  void expose(Span<double> totals, std::span<double> expected_by_part);

  // Appends the action's rates in the order of the triggers, leaving out its own credit. From any thread.
  void add_terms(NodeId node, uint32_t entry, Vec<Rate>& terms) const;
  // Keeps the action's new credit by trigger, for `update`. From any thread.
  void set_credit(uint32_t entry, const std::array<double, kCauses>& credit);

  void change_kernels(Span<double> changes_by_part);
  void update();

  // `share` is that of Background::Settings.
  Background result(double share) const;

 private:
  static constexpr size_t kAges = 4;

  struct Row {
    std::array<float, kTriggers> credit{};
    float affinity = 1;
    uint8_t age_bin = 0, age_class = 0, period = 0;
  };

  // The share of all activity that belongs to those who acted on an item at one age.
  struct Taken {
    uint8_t age_bin;
    float share;
  };

  struct Totals;

  void classify_ages();
  void weigh_affinities();
  Totals gather_credit(std::array<Vec<double>, kCommunityLevels>& by_community);
  void update_activity();
  void total_activity();

  const Facts& facts_;
  Vec<Row> rows_;  // by entry
  std::array<Vec<uint32_t>, kCommunityLevels> communities_;
  std::array<Vec<double>, kCommunityLevels> community_shares_;
  Vec<Affinity> affinities_;
  Vec<float> mean_affinities_;  // by node
  EarlierActions earlier_;
  Lists<Taken> taken_;  // by item

  std::array<Kernel, kTriggers> kernels_;
  ByPart densities_{};  // of the kernels as exposed, per width of the first bin
  Multipliers activity_;
  Multipliers earliness_;  // by node and class of age
  ItemFactors popularity_;
  Vec<double> present_activity_;
};

}  // namespace influence
