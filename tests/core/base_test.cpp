// Threads, cancellation and the memory limit.
#include <gtest/gtest.h>
#include <pthread.h>

#include <thread>

#include "core/base/hash_map.h"
#include "core/base/lists.h"
#include "core/base/sort.h"

namespace influence {
namespace {

struct Cancelled {};

std::sig_atomic_t interrupt = 0;
std::atomic<uint64_t> steps = 0;
std::atomic<unsigned> interrupts_handled = 0;

void set_interrupt(int value) { __atomic_store_n(&interrupt, value, __ATOMIC_RELAXED); }

// Returns once `tasks` tasks have arrived, which takes as many threads.
void meet(std::atomic<unsigned>& arrived, unsigned tasks) {
  ++arrived;
  while (arrived < tasks) std::this_thread::yield();
}

[[noreturn]] void spin() {
  while (true) {
    checkpoint();
    std::this_thread::yield();
  }
}

class Base : public testing::Test {
 protected:
  static constexpr unsigned kThreads = 4;
  static constexpr size_t kMegabyte = size_t{1} << 20;

  Base() {
    host.threads = kThreads;
    host.interrupt_pending = &interrupt;
    host.handle_interrupt = [] {
      set_interrupt(0);
      throw Cancelled{};
    };
  }
  ~Base() override {
    host = before_;
    set_interrupt(0);
    EXPECT_EQ(memory_in_use(), memory_before_);
  }

  void allow(size_t bytes) const { host.memory_limit = memory_before_ + bytes; }

 private:
  Host before_ = host;
  size_t memory_before_ = memory_in_use();
};

TEST_F(Base, EveryTaskRunsOnce) {
  const CallScope scope;
  for (size_t count = 0; count < 200; ++count) {
    std::vector<int> runs(count);
    parallel_ranges(count, 3, [&](size_t begin, size_t end) {
      for (size_t index = begin; index < end; ++index) ++runs[index];
    });
    EXPECT_EQ(runs, std::vector<int>(count, 1));
  }
}

TEST_F(Base, ANestedLoopStaysOnItsThread) {
  PerWorker<size_t> totals;
  parallel_for(50, [&](size_t) {
    const unsigned worker = current_worker();
    parallel_for(10, [&](size_t) { totals.local(0) += current_worker() == worker ? 1 : 0; });
  });
  size_t total = 0;
  totals.for_each([&](size_t part) { total += part; });
  EXPECT_EQ(total, 500);
}

TEST_F(Base, OnlyTheCallerReceivesSignals) {
  std::atomic<unsigned> arrived = 0;
  parallel_for(kThreads, [&](size_t) {
    meet(arrived, kThreads);
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    for (const int signal : {SIGINT, SIGTERM, SIGALRM, SIGUSR1}) {
      EXPECT_EQ(sigismember(&blocked, signal) == 1, current_worker() != 0);
    }
  });
}

TEST_F(Base, AFailureOnAnyThreadStopsTheOthers) {
  const CallScope scope;
  for (unsigned failing = 0; failing < kThreads; ++failing) {
    std::atomic<unsigned> arrived = 0;
    const auto task = [&](size_t) {
      meet(arrived, kThreads);
      if (current_worker() == failing) throw std::range_error("failed");
      spin();
    };
    EXPECT_THROW(parallel_for(100, task), std::range_error);
    EXPECT_EQ(arrived, kThreads);
  }
}

TEST_F(Base, ACancelIsSeenWhetherTheCallerWorksOrWaits) {
  for (const bool caller_works : {true, false}) {
    std::atomic<unsigned> arrived = 0;
    const auto task = [&](size_t) {
      meet(arrived, kThreads);
      if (current_worker() == 0 && !caller_works) return;
      if (current_worker() == 1) set_interrupt(1);
      spin();
    };
    EXPECT_THROW(parallel_for(kThreads, task), Cancelled);
  }
}

TEST_F(Base, WorkersStandStillWhileTheHostRunsAndThenResume) {
  constexpr unsigned kInterrupts = 20;
  interrupts_handled = 0;
  host.handle_interrupt = [] {
    EXPECT_EQ(current_worker(), 0);
    const uint64_t before = steps;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    EXPECT_EQ(steps, before);
    set_interrupt(0);
    ++interrupts_handled;
  };
  std::atomic<unsigned> arrived = 0;
  parallel_for(kThreads, [&](size_t) {
    meet(arrived, kThreads);
    while (interrupts_handled < kInterrupts) {
      ++steps;
      if (current_worker() == 1) set_interrupt(1);
      checkpoint();
      std::this_thread::yield();
    }
  });
  EXPECT_GE(interrupts_handled, kInterrupts);
}

TEST_F(Base, SortingGroupingAndLargeAllocationsCanBeCancelled) {
  Vec<int> values{3, 1, 2};
  set_interrupt(1);
  EXPECT_THROW(sort_cancellably(values), Cancelled);
  set_interrupt(1);
  EXPECT_THROW(group_by_key<int>(1, [](const auto& add) { add(0, 0); }), Cancelled);
  set_interrupt(1);
  EXPECT_THROW(Vec<char>(8 * kMegabyte), Cancelled);
}

TEST_F(Base, EveryContainerCountsTowardsTheLimit) {
  allow(kMegabyte);
  EXPECT_NO_THROW(Vec<char>(kMegabyte).clear());
  EXPECT_THROW(Vec<char>(kMegabyte + 1), Error);
  HashMap<int, int> table;
  const auto fill = [&] {
    for (int key = 0;; ++key) table.try_emplace(key, key);
  };
  EXPECT_THROW(fill(), Error);
  EXPECT_EQ(*table.find(1000), 1000);
  EXPECT_THROW(require_memory(1e300), Error);
  BlockList<int> list;
  EXPECT_THROW(while (true) list.push_back(0), Error);
}

TEST_F(Base, AWorkerAtTheLimitFailsTheCall) {
  allow(kMegabyte);
  std::atomic<unsigned> arrived = 0;
  const auto task = [&](size_t) {
    meet(arrived, kThreads);
    const Vec<char> scratch(current_worker() == 2 ? 2 * kMegabyte : 100);
    spin();
  };
  EXPECT_THROW(parallel_for(kThreads, task), Error);
}

TEST_F(Base, CachesAreEvictedBeforeACallFails) {
  static std::vector<Vec<char>>* cache = nullptr;
  std::vector<Vec<char>> cached(4, Vec<char>(kMegabyte / 4));
  cache = &cached;
  host.release_memory = [] { return !cache->empty() && (cache->pop_back(), true); };
  allow(kMegabyte);
  const Vec<char> half(kMegabyte / 2);
  EXPECT_EQ(cached.size(), 2);
  EXPECT_THROW(Vec<char>(kMegabyte).clear(), Error);
}

TEST_F(Base, GroupingIsAStableSort) {
  const Lists<char> lists = group_by_key<char>(4, [](const auto& add) {
    for (const auto& [key, value] : {std::pair{3, 'b'}, {0, 'z'}, {3, 'a'}, {0, 'y'}}) add(key, value);
  });
  EXPECT_EQ(lists.offsets, (Vec<uint32_t>{0, 2, 2, 2, 4}));
  EXPECT_EQ(lists.values, (Vec<char>{'z', 'y', 'b', 'a'}));
}

TEST_F(Base, ALongQuoteIsCutBetweenCharacters) {
  const std::string start(199, 'a');
  EXPECT_EQ(quote(start + "é"), '"' + start + "...\"");
}

TEST(Frozen, SharesAVectorsMemoryUntilTheLastViewGoes) {
  const size_t before = memory_in_use();
  Vec<int> values{1, 2, 3};
  const int* address = values.data();
  Frozen<int> first(std::move(values));
  Frozen<int> second = first;
  first = {};
  EXPECT_EQ(second.data(), address);
  EXPECT_EQ(second[2], 3);
  EXPECT_EQ(memory_in_use(), before + 3 * sizeof(int));
  second = {};
  EXPECT_EQ(memory_in_use(), before);
}

}  // namespace
}  // namespace influence
