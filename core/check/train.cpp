#include "core/check/train.h"

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/learn/caca.h"
#include "core/learn/interests.h"
#include "core/learn/pooled.h"

namespace influence {
namespace {

void fit(Model& model, const Evidence& evidence, const Catalog& catalog, const TrainOptions& options,
         const MomentsOf& moments_of) {
  report_progress("fitting the weights");
  DerivedInterests derived;
  if (options.derives_interests) {
    derived =
        derive_interests(evidence.profiles, catalog, {options.interest_threshold, options.method == Method::kPooled});
    model.interests = std::move(derived.features);
  }
  model.diffusion = options.diffusion;
  model.max_delay = options.max_delay;
  model.forget_derived();
  if (options.method == Method::kCaca) {
    fit_caca(model, evidence, catalog, moments_of);
  } else {
    fit_pooled(model, evidence, catalog, derived.slack);
  }
}

class Trainer {
 public:
  Trainer(Network network, const IdDictionary& items, const Catalog& catalog, const LogParts& parts,
          const TrainOptions& options)
      : items_(items), catalog_(catalog), parts_(parts), options_(options) {
    static_cast<Network&>(model_) = std::move(network);
  }

  Training run() && {
    add_up_census();
    choose_held_out();
    examine_parts();
    count_totals();
    check_on_held_out();
    fit(model_, evidence_, catalog_, options_, [&](const Lists<NodeId>& targets) { return moments(targets); });
    return {std::move(model_), census_.actions};
  }

 private:
  void add_up_census() {
    census_ = {Vec<uint32_t>(model_.nodes.size()), Vec<char>(items_.size())};
    for (const auto& part : parts_) {
      const Census more = part->census();
      std::ranges::transform(census_.items_by_node, more.items_by_node, census_.items_by_node.begin(), std::plus());
      std::ranges::transform(census_.has_item, more.has_item, census_.has_item.begin(), std::logical_or());
      census_.actions += more.actions;
    }
    if (census_.actions == 0) {
      throw Error(Fault::kInvalidData, "actions has no usable row", "Rows with a NULL node, item or time are skipped.");
    }
    bool has_feature = false;
    for (ItemId item = 0; item < items_.size(); ++item) {
      checkpoint();
      if (census_.has_item[item] == 0) continue;
      model_.trained_items.append(items_[item]);
      has_feature = has_feature || catalog_.features.length(item) > 0;
    }
    if (has_feature || catalog_.features.values.empty()) return;
    throw Error(Fault::kInvalidData, "no item of actions has a row in item_features",
                "Check that both use the same item ids, or pass item_features => NULL to ignore content.");
  }

  // By a hash of the user's id, so that a nightly retrain keeps checking on much the same items.
  void choose_held_out() {
    const double share = std::min(options_.holdout, affordable_share(model_.graph, census_));
    is_held_out_.resize(items_.size());
    for_each_key(share > 0 ? items_.size() : 0, [&](ItemId item) {
      const bool is_drawn = to_unit(substream(options_.random_seed, items_[item].hash())) < share;
      is_held_out_[item] = is_drawn && census_.has_item[item] != 0 ? 1 : 0;
    });
  }

  void examine_parts() {
    for (const auto& part : parts_) {
      auto [evidence, sample] = part->examine({model_.graph, catalog_, options_.max_delay}, is_held_out_);
      if (part == parts_.front()) {
        evidence_ = std::move(evidence);
        held_out_ = std::move(sample);
        continue;
      }
      evidence_.profiles = evidence_.profiles + evidence.profiles;
      evidence_.overlaps = merge_overlaps(evidence_.overlaps, evidence.overlaps);
      held_out_ = merge_logs(held_out_, sample);
    }
  }

  void count_totals() {
    const Vec<uint32_t> adoptions = count_adoptions(evidence_.overlaps, items_.size());
    model_.feature_adoptions.assign(catalog_.feature_count, 0);
    uint64_t total = 0;
    for (ItemId item = 0; item < items_.size(); ++item) {
      checkpoint();
      total += adoptions[item];
      if (is_held_out_[item] == 0) adoptions_not_held_out_ += adoptions[item];
      for (const FeatureId feature : catalog_.features[item]) model_.feature_adoptions[feature] += adoptions[item];
    }
    if (total == 0) throw_no_adoption();
    model_.summary = {{"actions", std::to_string(census_.actions)},
                      {"items", std::to_string(model_.trained_items.size())},
                      {"adoptions", std::to_string(total)}};
  }

  [[noreturn]] void throw_no_adoption() const {
    const bool ids_match = std::ranges::any_of(model_.graph.sources.values,
                                               [&](NodeId source) { return census_.items_by_node[source] > 0; });
    throw Error(Fault::kInvalidData,
                std::string("the log has no adoption along any edge: ") +
                    (!ids_match                          ? "no source of an edge ever acted"
                     : evidence_.overlaps.values.empty() ? "no target acted in time on an item of its source"
                                                         : "no target acted later than its source"),
                "Likely causes: node ids that do not match between edges and actions, reversed edges (the source "
                "influences the target), equal timestamps, or too short a max_delay.");
  }

  Vec<MatchMoments> moments(const Lists<NodeId>& targets) const {
    Vec<MatchMoments> total(targets.values.size());
    for (const auto& part : parts_) add_moments(total, part->moments(catalog_, model_.interests, targets), 1);
    return total;
  }

  static void add_moments(Vec<MatchMoments>& total, Span<MatchMoments> more, int sign) {
    for (size_t entry = 0; entry < total.size(); ++entry) {
      total[entry].sum += sign * more[entry].sum;
      total[entry].squares += sign * more[entry].squares;
    }
  }

  Scores score_held_out(const Evidence& rest, const TrainOptions& options) {
    fit(model_, rest, catalog_, options, [&](const Lists<NodeId>& targets) {
      Vec<MatchMoments> total = moments(targets);
      add_moments(total, match_moments(held_out_, catalog_, model_.interests, targets), -1);
      return total;
    });
    return score({model_, held_out_, catalog_});
  }

  Scores score_content_blind(const Evidence& rest) {
    TrainOptions blind = options_;
    blind.derives_interests = false;
    Lists<FeatureId> interests = std::exchange(model_.interests, {Vec<uint32_t>(model_.nodes.size() + 1), {}});
    Scores scores = score_held_out(rest, blind);
    model_.interests = std::move(interests);
    return scores;
  }

  void check_on_held_out() {
    Summary& summary = model_.summary;
    std::optional<double> auc;
    if (held_out_.size() > 0 && adoptions_not_held_out_ > 0) {
      const Evidence rest{evidence_.profiles - profile_nodes(held_out_, catalog_),
                          overlaps_without(evidence_.overlaps, is_held_out_)};
      const Scores scores = score_held_out(rest, options_);
      summary["held_out_items"] = std::to_string(std::ranges::count(is_held_out_, 1));
      summary["held_out_adoptions"] = std::to_string(scores.adoptions);
      summary["predicted_adoptions"] = format_number(scores.predicted_adoptions);
      if ((auc = scores.auc())) {
        summary["auc"] = format_number(*auc);
        const bool is_blind = model_.interests.values.empty();
        summary["auc_content_blind"] = format_number(is_blind ? *auc : score_content_blind(rest).auc().value_or(*auc));
      }
    }
    if (!options_.min_auc || auc >= options_.min_auc) return;
    throw Error(Fault::kFailedCheck,
                auc ? "the AUC on held-out items is " + summary["auc"] + ", below min_auc"
                    : "min_auc cannot be checked: the held-out items have too few exposures for an AUC",
                "Any stored model is unchanged. Check the sources, hold out more items, or lower min_auc.");
  }

  const IdDictionary& items_;
  const Catalog& catalog_;
  const LogParts& parts_;
  const TrainOptions& options_;

  Model model_;
  Census census_;
  Evidence evidence_;
  Vec<char> is_held_out_;  // by item
  ActionLog held_out_;
  uint64_t adoptions_not_held_out_ = 0;
};

}  // namespace

Training train(Network network, const IdDictionary& items, const Catalog& catalog, const LogParts& parts,
               const TrainOptions& options) {
  if (network.graph.edge_count() == 0) {
    throw Error(Fault::kInvalidData, "edges has no usable row",
                "A model needs an edge. Rows with a NULL id, and self-loops, are skipped.");
  }
  return Trainer(std::move(network), items, catalog, parts, options).run();
}

void refit(Model& model, const ActionLog& log, const Catalog& catalog, const TrainOptions& options) {
  fit(model, gather_evidence({model.graph, catalog, options.max_delay}, log), catalog, options,
      [&](const Lists<NodeId>& targets) { return match_moments(log, catalog, model.interests, targets); });
}

}  // namespace influence
