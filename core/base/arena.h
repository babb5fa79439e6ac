#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>

#include "core/base/memory.h"

namespace influence {

// Memory that is freed all at once.
class Arena {
 public:
  template <class T>
  T* make(size_t count = 1) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= sizeof(Word));
    const size_t words = (count * sizeof(T) + sizeof(Word) - 1) / sizeof(Word);
    if (blocks_.empty() || used_ + words > blocks_.back().capacity()) {
      const size_t usual = size_t{2048} << std::min<size_t>(blocks_.size(), 8);
      blocks_.emplace_back().reserve(std::max(usual, words));
      used_ = 0;
    }
    T* first = reinterpret_cast<T*>(blocks_.back().data() + used_);
    used_ += words;
    std::uninitialized_default_construct_n(first, count);
    return first;
  }

 private:
  using Word = uint64_t;
  Vec<Vec<Word>> blocks_;
  size_t used_ = 0;
};

}  // namespace influence
