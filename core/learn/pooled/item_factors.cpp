#include "core/learn/pooled/item_factors.h"

#include "core/base/build_lists.h"
#include "core/model/message.h"

namespace influence {

ItemFactors::ItemFactors(const Catalog& catalog, const Lists<ItemId>& items_with)
    : Multipliers(catalog.features.count()),
      catalog_(catalog),
      items_with_(items_with),
      effects_(catalog.feature_count),
      errors_(catalog.feature_count),
      appeals_(size(), 1),
      dilutions_(size(), 1),
      matched_(size()) {}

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
      const double general = expected * (1 - matched_[item].expected / (member.expected + 1e-30));
      const double own = (shape() + member.credit) / (shape() + expected);
      const double dilution = dilutions_[item];
      slope[0] += member.credit - own * expected;
      slope[1] += (member.credit - matched_[item].credit - own * general) * dilution;
      information[0] += expected - expected * expected / (shape() + expected);
      information[1] += (general - general * general / (shape() + expected)) * dilution * dilution;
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
      const auto dilution = static_cast<float>(appeals[item].dilution());
      const float change = matched_[item].expected * (dilution / std::exchange(dilutions_[item], dilution) - 1);
      matched_[item].expected += change;
      (*this)[item].expected += change;
    }
  }
  variance_ = std::max(squares / determined, 1e-6);
}

void ItemFactors::match_total() {
  const double scale = Multipliers::match_total();
  for (Matched& matched : matched_) matched.expected = static_cast<float>(matched.expected * scale);
}

void ItemFactors::fit_values() {
  for_each_key(size(), [&](ItemId item) { matched_[item].expected /= (*this)[item].value; });
  Multipliers::update(appeals_);
  for_each_key(size(), [&](ItemId item) { matched_[item].expected *= (*this)[item].value; });
}

void ItemFactors::update() {
  fit_values();
  if (catalog_.features.values.empty()) return;
  // The level and the effects stand in for each other, so they take turns.
  constexpr size_t kAffordableVisits = 200'000;
  const size_t turns = std::clamp<size_t>(kAffordableVisits / (size() + catalog_.features.values.size()), 2, 30);
  for (size_t turn = 0; turn < turns; ++turn) {
    const double before = level();
    fit_effects();
    fit_values();
    if (std::abs(level() / before - 1) < 1e-3) break;
  }
}

}  // namespace influence
