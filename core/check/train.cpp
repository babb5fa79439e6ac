#include "core/check/train.h"

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/learn/caca.h"
#include "core/learn/interests.h"
#include "core/learn/pooled.h"

namespace influence {
namespace {

using MomentsFor =
    std::function<Vec<MatchMoments>(const FrozenLists<FeatureId>& interests, const Lists<NodeId>& targets)>;

ModelData fit(Network network, const Evidence& evidence, const Catalog& catalog, const TrainOptions& options,
              const MomentsFor& moments_for) {
  report_progress("fitting the weights");
  DerivedInterests derived;
  if (options.derives_interests) {
    derived =
        derive_interests(evidence.profiles, catalog, {options.interest_threshold, options.method == Method::kPooled});
    network.interests = std::move(derived.features);
  }
  const auto moments_of = [&](const Lists<NodeId>& targets) { return moments_for(network.interests, targets); };
  FittedWeights weights = options.method == Method::kCaca
                              ? fit_caca(network, evidence, catalog, moments_of)
                              : fit_pooled(network, options.diffusion, evidence, catalog, derived.slack);
  ModelData model;
  static_cast<Network&>(model) = std::move(network);
  model.diffusion = options.diffusion;
  model.max_delay = options.max_delay;
  model.base = std::move(weights.base);
  model.boost = std::move(weights.boost);
  model.strength = std::move(weights.strength);
  return model;
}

class Trainer {
 public:
  Trainer(Network network, const IdDictionary& items, const Catalog& catalog, const LogParts& parts,
          const TrainOptions& options)
      : items_(items), catalog_(catalog), parts_(parts), options_(options), network_(std::move(network)) {}

  Training run() && {
    add_up_census();
    choose_held_out();
    examine_parts();
    count_totals();
    check_on_held_out();
    ModelData model = fit(network_, evidence_, catalog_, options_, std::bind_front(&Trainer::moments, this));
    model.trained_items = std::move(trained_items_);
    model.feature_adoptions = std::move(feature_adoptions_);
    model.summary = std::move(summary_);
    return {std::move(model), census_.actions};
  }

 private:
  void add_up_census() {
    census_ = {Vec<uint32_t>(network_.nodes.size()), Vec<char>(items_.size())};
    for (const auto& part : parts_) {
      const Census more = part->census();
      std::ranges::transform(census_.items_by_node, more.items_by_node, census_.items_by_node.begin(), std::plus());
      std::ranges::transform(census_.has_item, more.has_item, census_.has_item.begin(), std::logical_or());
      census_.actions += more.actions;
    }
    if (census_.actions == 0) {
      throw Error(Fault::kInvalidData, "actions has no usable row", "Rows with a NULL node, item or time are skipped.");
    }
    IdAppender trained;
    bool has_feature = false;
    for (ItemId item = 0; item < items_.size(); ++item) {
      checkpoint();
      if (census_.has_item[item] == 0) continue;
      trained.append(items_[item]);
      has_feature = has_feature || catalog_.features.length(item) > 0;
    }
    trained_items_ = std::move(trained).finish();
    if (has_feature || catalog_.features.values.empty()) return;
    throw Error(Fault::kInvalidData, "no item of actions has a row in item_features",
                "Check that both use the same item ids, or pass item_features => NULL to ignore content.");
  }

  // By a hash of the user's id, so that a nightly retrain keeps checking on much the same items.
  void choose_held_out() {
    const double share = std::min(options_.holdout, affordable_share(network_.graph, census_));
    is_held_out_.resize(items_.size());
    for_each_key(share > 0 ? items_.size() : 0, [&](ItemId item) {
      const bool is_drawn = to_unit(substream(options_.random_seed, items_[item].hash())) < share;
      is_held_out_[item] = is_drawn && census_.has_item[item] != 0 ? 1 : 0;
    });
  }

  void examine_parts() {
    for (const auto& part : parts_) {
      auto [evidence, sample] = part->examine({network_.graph, catalog_, options_.max_delay}, is_held_out_);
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
    feature_adoptions_.assign(catalog_.feature_count, 0);
    uint64_t total = 0;
    for (ItemId item = 0; item < items_.size(); ++item) {
      checkpoint();
      total += adoptions[item];
      if (is_held_out_[item] == 0) adoptions_not_held_out_ += adoptions[item];
      for (const FeatureId feature : catalog_.features[item]) feature_adoptions_[feature] += adoptions[item];
    }
    if (total == 0) throw_no_adoption();
    summary_ = {{"actions", std::to_string(census_.actions)},
                {"items", std::to_string(trained_items_.size())},
                {"adoptions", std::to_string(total)}};
  }

  [[noreturn]] void throw_no_adoption() const {
    const bool ids_match = std::ranges::any_of(network_.graph.sources.values,
                                               [&](NodeId source) { return census_.items_by_node[source] > 0; });
    throw Error(Fault::kInvalidData,
                std::string("the log has no adoption along any edge: ") +
                    (!ids_match                          ? "no source of an edge ever acted"
                     : evidence_.overlaps.values.empty() ? "no target acted in time on an item of its source"
                                                         : "no target acted later than its source"),
                "Likely causes: node ids that do not match between edges and actions, reversed edges (the source "
                "influences the target), equal timestamps, or too short a max_delay.");
  }

  Vec<MatchMoments> moments(const FrozenLists<FeatureId>& interests, const Lists<NodeId>& targets) const {
    Vec<MatchMoments> total(targets.values.size());
    for (const auto& part : parts_) add_moments(total, part->moments(catalog_, interests, targets), 1);
    return total;
  }

  static void add_moments(Vec<MatchMoments>& total, Span<MatchMoments> more, int sign) {
    for (size_t entry = 0; entry < total.size(); ++entry) {
      total[entry].sum += sign * more[entry].sum;
      total[entry].squares += sign * more[entry].squares;
    }
  }

  struct HeldOutCheck {
    Scores scores;
    bool is_blind;  // no node has an interest
  };

  HeldOutCheck score_held_out(const Network& network, const Evidence& rest, const TrainOptions& options) const {
    const Model model(fit(network, rest, catalog_, options, [&](const auto& interests, const Lists<NodeId>& targets) {
      Vec<MatchMoments> total = moments(interests, targets);
      add_moments(total, match_moments(held_out_, catalog_, interests, targets), -1);
      return total;
    }));
    return {score({model, held_out_, catalog_}), model.interests.values.empty()};
  }

  Scores score_content_blind(const Evidence& rest) const {
    TrainOptions blind = options_;
    blind.derives_interests = false;
    Network network = network_;
    network.interests = {Vec<uint32_t>(network.nodes.size() + 1), {}};
    return score_held_out(network, rest, blind).scores;
  }

  void check_on_held_out() {
    std::optional<double> auc;
    if (held_out_.size() > 0 && adoptions_not_held_out_ > 0) {
      const Evidence rest{evidence_.profiles - profile_nodes(held_out_, catalog_),
                          overlaps_without(evidence_.overlaps, is_held_out_)};
      const auto [scores, is_blind] = score_held_out(network_, rest, options_);
      summary_["held_out_items"] = std::to_string(std::ranges::count(is_held_out_, 1));
      summary_["held_out_adoptions"] = std::to_string(scores.adoptions);
      summary_["predicted_adoptions"] = format_number(scores.predicted_adoptions);
      if ((auc = scores.auc())) {
        summary_["auc"] = format_number(*auc);
        summary_["auc_content_blind"] = format_number(is_blind ? *auc : score_content_blind(rest).auc().value_or(*auc));
      }
    }
    if (!options_.min_auc || auc >= options_.min_auc) return;
    throw Error(Fault::kFailedCheck,
                auc ? "the AUC on held-out items is " + summary_["auc"] + ", below min_auc"
                    : "min_auc cannot be checked: the held-out items have too few exposures for an AUC",
                "Any stored model is unchanged. Check the sources, hold out more items, or lower min_auc.");
  }

  const IdDictionary& items_;
  const Catalog& catalog_;
  const LogParts& parts_;
  const TrainOptions& options_;
  const Network network_;

  IdDictionary trained_items_;
  Vec<int64_t> feature_adoptions_;
  Summary summary_;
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

Model refit(Network network, const ActionLog& log, const Catalog& catalog, const TrainOptions& options) {
  const Evidence evidence = gather_evidence({network.graph, catalog, options.max_delay}, log);
  return Model(
      fit(std::move(network), evidence, catalog, options, [&](const auto& interests, const Lists<NodeId>& targets) {
        return match_moments(log, catalog, interests, targets);
      }));
}

}  // namespace influence
