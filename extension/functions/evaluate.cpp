// The functions that compare a model with a log.
#include <cmath>

#include "core/check/adoption_delays.h"
#include "core/check/backtest.h"
#include "core/check/diagnosis.h"
#include "core/check/exposures.h"
#include "core/check/scores.h"
#include "extension/input/log_sources.h"
#include "extension/input/test_log.h"
#include "extension/storage/model_reader.h"

namespace influence::pg {
namespace {

// Without a max_delay, an exposure has had its time once this share of adoptions would have happened.
constexpr double kSettledShare = 0.9;

double read_as_of(const Call& call) {
  if (call.is_null("as_of") && !call.is_null("settle_time")) {
    throw Error(Fault::kInvalidArgument, "settle_time has no effect without as_of",
                "Pass as_of => now(), for example.");
  }
  return read_end_of_log(call);
}

// The model and the exposures that the arguments describe.
class Exam {
 public:
  explicit Exam(const Call& call)
      : model_(open_model(call)),
        as_of_(read_as_of(call)),
        input_(call, *model_, as_of_),
        counts_(input_.count_items(*model_)),
        trial_{*model_, input_.log, input_.catalog, as_of_ == HUGE_VAL ? as_of_ : as_of_ - settle_time(call),
               input_.end} {}

  const Trial& trial() const { return trial_; }
  const TestLog& input() const { return input_; }
  const TestLog::ItemCounts& counts() const { return counts_; }

 private:
  double settle_time(const Call& call) const {
    if (!call.is_null("settle_time")) return call.duration("settle_time");
    if (model_->max_delay != kNoMaxDelay) return model_->max_delay;
    return quantile(adoption_delays(model_->graph, input_.log, kNoMaxDelay), kSettledShare);
  }

  OpenModel model_;
  double as_of_;
  TestLog input_;
  TestLog::ItemCounts counts_;
  Trial trial_;
};

// How the model was trained. A model that was defined is refitted on its own interests.
FitOptions options_of(const Model& model) {
  const auto lacks = [&](const char* name) { return text_in(model.summary, name).empty(); };
  FitOptions options{.diffusion = model.diffusion,
                     .derives_interests = lacks("node_features_source"),
                     .infers_edges = !lacks("actions_source") && lacks("edges_source")};
  const double threshold = number_in(model.summary, "interest_threshold");
  if (threshold >= 0 && threshold <= 1) options.interest_threshold = threshold;
  return options;
}

}  // namespace

INFLUENCE_FUNCTION(calt_predict) {
  const Exam exam(call);
  const Model& model = exam.trial().model;
  list_exposures(exam.trial(), [&](NodeId node, Span<Exposure> exposures) {
    for (const auto& [item, adopted, probability, background] : exposures) {
      call.emit({model.nodes[node], exam.input().items[item], probability, adopted});
    }
  });
}

INFLUENCE_FUNCTION(calt_evaluate) {
  const Exam exam(call);
  const Scores scores = score(exam.trial());
  const Cell log_loss =
      scores.exposures == 0 ? Cell(std::nullopt) : Cell(scores.total_log_loss / static_cast<double>(scores.exposures));
  call.emit({scores.auc(), log_loss, scores.exposures, scores.adoptions, scores.predicted_adoptions,
             exam.counts().items, exam.counts().trained, exam.input().skipped_rows});
}

INFLUENCE_FUNCTION(calt_roc) {
  const auto points = static_cast<size_t>(call.count("points", 2));
  for (const RocPoint& point : roc_curve(score(Exam(call).trial()), points)) {
    call.emit({point.threshold, point.false_positive_rate, point.true_positive_rate});
  }
}

INFLUENCE_FUNCTION(calt_backtest) {
  const Precision precision{call.real("tolerance", Bounds::above(0, 1)), call.random_seed()};
  const OpenModel model = open_model(call);
  const TestLog input(call, *model);
  input.count_items(*model);
  size_t capped = 0;
  const Trial trial{.model = *model, .log = input.log, .catalog = input.catalog, .end = input.end};
  backtest(trial, input.items, input.outsiders, precision, [&](const Replay& replay) {
    const Id item = input.items[replay.item];
    call.emit({item, replay.seeds, replay.predicted.spread, replay.actors, replay.predicted.error,
               model->trained_items.find(item).has_value(), replay.predicted.spread - replay.actors, replay.baseline});
    capped += replay.predicted.capped ? 1 : 0;
  });
  if (capped > 0) notify("the cap on the work left " + std::to_string(capped) + " sampling errors above the tolerance");
}

INFLUENCE_FUNCTION(calt_diagnose) {
  constexpr std::array kVerdicts{"pass", "warn", "fail", "skipped"};
  const OpenModel model = open_model(call);
  FitOptions options = options_of(*model);
  const TestLog input(call, *model, HUGE_VAL, options.interest_threshold.has_value());
  // Inferred edges were chosen for following a log, so they would show influence in it. They are inferred again.
  options.infers_edges = options.infers_edges && input.referrals.empty();
  const History history{input.log, input.catalog, input.end, model->max_delay, {}, input.referrals};
  for (const Check& check : diagnose(*model, history, options, call.random_seed())) {
    call.emit(
        {check.name, check.figure, check.reference, kVerdicts[static_cast<size_t>(check.verdict)], check.explanation});
  }
}

}  // namespace influence::pg
