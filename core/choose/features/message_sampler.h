// Samples messages near a changing one, from fixed seeds, and keeps what their samples can share.
#pragma once

#include "core/base/random.h"
#include "core/choose/features/screen.h"
#include "core/estimate/spread.h"

namespace influence {

// The work that choosing or measuring features may take, as a smaller tolerance asks for more.
double feature_budget(const Precision& precision);

class MessageSampler {
 public:
  // `step_budget` is the work that is planned for each change of the message. The arguments must outlive this.
  MessageSampler(const Scenario& scenario, Span<NodeId> seeds, Span<FeatureId> candidates, const Precision& precision,
                 double step_budget);

  // Makes this message the centre, and prepares to sample any that has up to `added` features more and `dropped` fewer.
  // Later calls are expected to add `to_come` more.
  void centre_on(const Message& message, size_t added, size_t dropped, size_t to_come);

  // Moves to one of the messages that it is ready for.
  void move_to(const Message& message) { centre_ = message; }

  // For the message at the centre. To be quick, those of a wide cascade come from a sample of the edges that it tries.
  Vec<Prospect> prospects(bool is_quick = true);

  // The spread of the message at the centre, then the gain over it of each of up to kMostLanes - 1 others.
  Measurement sample(Span<Message> others, double work);

  const Message& centre() const { return centre_; }
  const Guide& guide() const { return guide_; }
  // What the sample behind the latest prospects may have missed.
  double unseen() const { return unseen_; }
  // Whether the call's whole budget is spent, which only huge cascades bring about.
  bool is_spent() const { return work_ > precision_.budget; }

 private:
  std::optional<Measurement> sample_by_sets(Span<Launch> launches, double work);

  const Scenario& scenario_;
  Span<NodeId> seeds_;
  Span<FeatureId> candidates_;
  Precision precision_;
  double step_budget_;
  Random random_;
  Screen screen_;
  double work_ = 0, unseen_ = 0;

  Message centre_;
  Guide guide_;
  // The guide serves this many changes of the message that it was fitted to.
  Message fitted_to_;
  size_t fitted_added_ = 0, fitted_dropped_ = 0;
  // The usual outcome of a take-off says nothing of who is reached, or of what a feature adds.
  Tuning centre_tuning_{.finishes_all = true}, lanes_tuning_{.finishes_all = true};
  double screen_work_ = kItemsPerTask;
  double spread_ = 0;        // of the centre, beyond the seeds
  double work_per_set_ = 1;  // as last seen
};

}  // namespace influence
