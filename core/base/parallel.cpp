#include "core/base/parallel.h"

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace influence {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kProgressInterval = std::chrono::seconds(5);
constexpr auto kPollInterval = std::chrono::milliseconds(2);

// Waking a sleeping thread costs more than many gaps between parallel loops last, so a thread waits awake this long.
template <class Condition>
void wait_awake(const Condition& is_over) {
  const auto deadline = Clock::now() + std::chrono::milliseconds(1);
  while (!is_over() && Clock::now() < deadline) std::this_thread::yield();
}

// Unwinds a task after another one has failed.
struct Stopped {};

thread_local unsigned worker_index = 0;
thread_local bool inside_task = false;

class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  ~Team() {
    update([&] { closing_ = true; });
    for (std::thread& worker : workers_) worker.join();
  }

  void run(size_t count, const std::function<void(size_t)>& task) {
    hire(std::min<size_t>(host.threads, count) - 1);
    update([&] {
      task_ = &task;
      count_ = count;
      next_ = 0;
    });
    work();
    await_workers();
    std::exception_ptr failure;
    update([&] { failure = std::exchange(failure_, nullptr); });
    if (failure) std::rethrow_exception(failure);
  }

  // On the calling thread: runs `action` while every worker is idle or waits at a checkpoint.
  template <class Action>
  void while_parked(const Action& action) {
    update([&] { parking_ = true; });
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return parked_ == busy_; });
    }
    try {
      action();
    } catch (...) {
      update([&] { parking_ = false; });
      throw;
    }
    update([&] { parking_ = false; });
  }

  void attend_checkpoint() {
    if (worker_index == 0 && __atomic_load_n(host.interrupt_pending, __ATOMIC_RELAXED) != 0) {
      while_parked(host.handle_interrupt);
    }
    if (!detail::workers_alerted) return;
    std::unique_lock lock(mutex_);
    if (worker_index != 0 && parking_) {
      ++parked_;
      changed_.notify_all();
      changed_.wait(lock, [&] { return !parking_; });
      --parked_;
    }
    if (failure_) throw Stopped{};
  }

  void set_progress(const char* phase, double share) {
    phase_ = phase;
    share_done_ = share;
  }

  void report_if_due() {
    if (phase_ == nullptr || Clock::now() < next_report_) return;
    next_report_ = Clock::now() + kProgressInterval;
    std::string message = phase_;
    if (share_done_ > 0) message += ": " + std::to_string(static_cast<int>(100 * share_done_)) + "% done";
    while_parked([&] { host.notify(message); });
  }

 private:
  template <class Change>
  void update(const Change& change) {
    const std::lock_guard lock(mutex_);
    change();
    if (closing_ || next_ < count_) ++updates_;
    detail::workers_alerted = parking_ || failure_;
    changed_.notify_all();
  }

  // Workers inherit a full signal mask, so the host's handlers run on its own thread.
  void hire(size_t workers) {
    if (workers_.size() >= workers) return;
    workers_.reserve(workers);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
      while (workers_.size() < workers) workers_.emplace_back(&Team::serve, this, workers_.size() + 1);
    } catch (...) {
      pthread_sigmask(SIG_SETMASK, &before, nullptr);
      throw;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  void serve(unsigned index) {
    worker_index = index;
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return closing_ || (!parking_ && !failure_ && next_ < count_); });
      if (closing_) return;
      ++busy_;
      lock.unlock();
      work();
      lock.lock();
      --busy_;
      changed_.notify_all();
      const unsigned seen = updates_;
      lock.unlock();
      wait_awake([&] { return updates_ != seen; });
      lock.lock();
    }
  }

  template <class Action>
  void record_failure(const Action& action) {
    try {
      action();
    } catch (...) {
      update([&] {
        if (!failure_) failure_ = std::current_exception();
        next_ = count_;
      });
    }
  }

  void work() {
    inside_task = true;
    record_failure([&] {
      for (size_t index = next_++; index < count_; index = next_++) {
        checkpoint();
        if (worker_index == 0) report_if_due();
        (*task_)(index);
      }
    });
    inside_task = false;
  }

  void await_workers() {
    wait_awake([&] { return busy_ == 0; });
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, kPollInterval, [&] { return busy_ == 0; })) {
      if (failure_) continue;
      lock.unlock();
      record_failure([&] {
        checkpoint();
        report_if_due();
      });
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::thread> workers_;
  const std::function<void(size_t)>* task_ = nullptr;
  size_t count_ = 0;
  std::atomic<size_t> next_ = 0;
  std::atomic<unsigned> updates_ = 0;  // that an idle worker must act on
  std::atomic<unsigned> busy_ = 0;
  unsigned parked_ = 0;
  bool parking_ = false;
  bool closing_ = false;
  std::exception_ptr failure_;

  const char* phase_ = nullptr;
  double share_done_ = 0;
  Clock::time_point next_report_ = Clock::now() + kProgressInterval;
};

Team* team = nullptr;
unsigned open_scopes = 0;

}  // namespace

CallScope::CallScope() {
  if (open_scopes == 0) team = new Team;
  ++open_scopes;
}

CallScope::~CallScope() {
  if (--open_scopes > 0) return;
  delete team;
  team = nullptr;
}

void detail::attend_checkpoint() {
  if (team != nullptr) {
    team->attend_checkpoint();
  } else {
    host.handle_interrupt();
  }
}

void parallel_for(size_t count, const std::function<void(size_t)>& task) {
  if (inside_task || count <= 1) {
    for (size_t index = 0; index < count; ++index) {
      checkpoint();
      task(index);
    }
    return;
  }
  const CallScope scope;
  team->run(count, task);
}

unsigned current_worker() { return worker_index; }

bool is_inside_task() { return inside_task; }

void report_progress(const char* phase, double done, double total) {
  if (inside_task || team == nullptr) return;
  team->set_progress(phase, total > 0 ? done / total : 0);
  team->report_if_due();
}

void notify(const std::string& message) { host.notify(message); }

}  // namespace influence
