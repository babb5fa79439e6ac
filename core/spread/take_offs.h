#pragma once

#include "core/spread/message_lanes.h"

namespace influence {

// Some IC cascades either die or take off and reach about the same large number of nodes. The variance is then in how
// many take off, while the time goes into finishing them. So if the first few end alike, only a sample of the others is
// finished. The sample's size is fixed before it is drawn, which keeps the total unbiased.
template <size_t Lanes>
class TakeOffs {
 public:
  // `finish(draw)` runs one cascade to its end. `other_work` is what the whole draw will spend before take-offs.
  template <class Finish>
  void add(double other_work, Draw<Lanes>& total, const Finish& finish) {
    if (++count_ > kFirstFew) {
      if (count_ - kFirstFew <= sample_size_) finish(sample_);
      return;
    }
    const uint64_t work_before = total.work;
    finish(total);
    const auto work = static_cast<double>(total.work - work_before);
    least_work_ = std::min(least_work_, work);
    most_work_ = std::max(most_work_, work);
    if (count_ == kFirstFew && most_work_ < kAlike * least_work_) sample_size_ = std::ceil(other_work / most_work_);
  }

  void add_sample_to(Draw<Lanes>& total) const {
    total.add(sample_, std::max(1.0, (count_ - kFirstFew) / sample_size_));
  }

 private:
  static constexpr double kFirstFew = 3;
  static constexpr double kAlike = 1.3;

  double count_ = 0;
  double least_work_ = std::numeric_limits<double>::infinity();
  double most_work_ = 0;
  double sample_size_ = std::numeric_limits<double>::infinity();
  Draw<Lanes> sample_;
};

}  // namespace influence
