// Memory that counts towards the host's limit. Anything whose size depends on the data is allocated through here.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace influence {

// Evicts caches if the limit is in the way, and throws if it still is. A large request is a checkpoint.
void* allocate_counted(size_t bytes, size_t alignment);
void free_counted(void* block, size_t bytes) noexcept;

size_t memory_in_use();

// Makes room for `bytes` more, or throws: refuses a job before the work is spent.
void require_memory(double bytes);

// Returns freed memory to the operating system if a lot has been freed since the last time.
void trim_memory();

template <class T>
struct CountingAllocator {
  using value_type = T;

  CountingAllocator() = default;
  template <class U>
  CountingAllocator(const CountingAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(allocate_counted(bytes(count), alignof(T))); }
  void deallocate(T* block, size_t count) noexcept { free_counted(block, bytes(count)); }
  bool operator==(const CountingAllocator&) const = default;

 private:
  static size_t bytes(size_t count) { return count * sizeof(T); }  // NOLINT(bugprone-sizeof-expression)
};

template <class T>
using Vec = std::vector<T, CountingAllocator<T>>;

template <class T>
using Span = std::span<const T>;

// An append-only array for input of unknown length: it grows without copying or doubling.
template <class T>
class BlockList {
 public:
  void push_back(const T& value) {
    if (size_ % kBlock == 0) {
      blocks_.emplace_back();
      if (size_ > 0) blocks_.back().reserve(kBlock);
    }
    blocks_.back().push_back(value);
    ++size_;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](size_t index) { return blocks_[index / kBlock][index % kBlock]; }
  const T& operator[](size_t index) const { return blocks_[index / kBlock][index % kBlock]; }

 private:
  static constexpr size_t kBlock = size_t{1} << 19;
  Vec<Vec<T>> blocks_;
  size_t size_ = 0;
};

}  // namespace influence
