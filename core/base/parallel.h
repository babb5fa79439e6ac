// Threads, cancellation and progress.
//
// The calling thread works too, and alone talks to the host. Before it does, it parks every worker at a checkpoint, so
// that the host may throw or end the process. Results must not depend on the thread count: split work into tasks by
// the data alone, give each task its own random stream, and add floating-point results up in task order.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/host.h"

namespace influence {

namespace detail {
inline constinit std::atomic<bool> workers_alerted{false};
void attend_checkpoint();
}  // namespace detail

// Lets the host cancel the call, by throwing. Costs two loads: call it every few milliseconds, never under a lock.
inline void checkpoint() {
  if (__atomic_load_n(host.interrupt_pending, __ATOMIC_RELAXED) != 0 ||
      detail::workers_alerted.load(std::memory_order_relaxed)) [[unlikely]] {
    detail::attend_checkpoint();
  }
}

// Spans one call into the engine. The workers start when first needed and are joined when the outermost scope ends.
class CallScope {
 public:
  CallScope();
  ~CallScope();
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
};

// Runs task(0) ... task(count - 1) in any order, and rethrows the first exception. Inside a task it runs serially.
void parallel_for(size_t count, const std::function<void(size_t)>& task);

// A grain for loops whose steps take nanoseconds: enough to amortise a task.
inline constexpr size_t kItemsPerTask = 4096;

// Runs task(begin, end) on consecutive ranges of `grain` indices; begin / grain numbers the range.
template <class Task>
void parallel_ranges(size_t count, size_t grain, const Task& task) {
  parallel_for((count + grain - 1) / grain, [&](size_t i) { task(i * grain, std::min(count, (i + 1) * grain)); });
}

// 0 on the calling thread, and below host.threads on a worker.
unsigned current_worker();

bool is_inside_task();

// Scratch space for each thread, made on first use.
template <class T>
class PerWorker {
 public:
  template <class... Arguments>
  T& local(Arguments&&... arguments) {
    std::optional<T>& value = slots_[current_worker()].value;
    if (!value) value.emplace(std::forward<Arguments>(arguments)...);
    return *value;
  }

  template <class Visit>
  void for_each(const Visit& visit) {
    for (Slot& slot : slots_) {
      if (slot.value) visit(*slot.value);
    }
  }

 private:
  struct alignas(128) Slot {
    std::optional<T> value;
  };
  std::vector<Slot> slots_{host.threads};
};

// Names what the call is doing, with `done` of `total` steps if the total is known. Long calls tell the user every
// few seconds. `phase` is a string literal. Does nothing inside a task.
void report_progress(const char* phase, double done = 0, double total = 0);

// Tells the user something now. Not for use inside a task.
void notify(const std::string& message);

}  // namespace influence
