#include "core/learn/pooled/item_factors.h"

#include "core/model/message.h"

namespace influence {

ItemFactors::ItemFactors(const Catalog& catalog, const Lists<ItemId>& items_with)
    : Multipliers(catalog.features.count()),
      catalog_(catalog),
      items_with_(items_with),
      effects_(catalog.feature_count),
      errors_(catalog.feature_count),
      appeals_(size(), 1) {}

void ItemFactors::fit_effects() {
  constexpr double kFreedom = 3;
  Vec<Appeal> appeals;
  for (ItemId item = 0; item < size(); ++item) {
    checkpoint();
    appeals.emplace_back(effects_, catalog_.features[item]);
  }
  scores_.clear();
  double squares = variance_;
  double determined = 1;  // how many effects the data decide
  for (FeatureId feature = 0; feature < effects_.size(); ++feature) {
    // The derivatives of the log-likelihood, as a deterrent and as an attraction.
    std::array<double, 2> slope{}, information{};
    for (const ItemId item : items_with_[feature]) {
      checkpoint();
      const Member& member = (*this)[item];
      const double expected = level() * appeals_[item] * member.expected / member.value;
      const double weight = shape() / (shape() + expected);
      const std::array change{1.0, 1 / (1 + appeals[item].rise())};
      for (const size_t side : {0, 1}) {
        slope[side] += weight * (member.credit - expected) * change[side];
        information[side] += weight * expected * change[side] * change[side];
      }
    }
    const double before = effects_[feature];
    const size_t side = before > 0 || (before == 0 && slope[1] > 0) ? 1 : 0;
    const double precision = (kFreedom + 1) / (kFreedom * variance_ + before * before + std::pow(errors_[feature], 2));
    const double step = (slope[side] - precision * before) / (information[side] + precision);
    const double longest = (1 + std::max(before, 0.0)) / 2;
    const double after = std::clamp(before + std::clamp(step, -longest, longest), -kLargestEffect, kLargestEffect);
    errors_[feature] = static_cast<float>(1 / std::sqrt(information[side] + precision));
    if (information[side] > 1)
      scores_.push_back(static_cast<float>((before + slope[side] / information[side]) * std::sqrt(information[side])));
    squares += after * after * precision * variance_;
    determined += information[side] / (information[side] + precision);

    for (const ItemId item : items_with_[feature]) appeals[item] = appeals[item].without(feature);
    effects_[feature] = after;
    for (const ItemId item : items_with_[feature]) {
      checkpoint();
      appeals[item] = appeals[item].with(feature);
      appeals_[item] = static_cast<float>(std::clamp(appeals[item].value(), 1e-12, 1e12));
    }
  }
  variance_ = std::max(squares / determined, 1e-6);
}

void ItemFactors::update() {
  Multipliers::update(appeals_);
  if (catalog_.features.values.empty()) return;
  // The level and the effects stand in for each other, so they take turns.
  for (int turn = 0; turn < 2; ++turn) {
    fit_effects();
    Multipliers::update(appeals_);
  }
}

}  // namespace influence
