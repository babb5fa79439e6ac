#pragma once

#include <exception>

// Compiles a function for AVX2 as well, and picks the version when the library loads. GCC assumes that such a function
// throws nothing, so it must not allocate or reach a checkpoint. ThreadSanitizer cannot run the resolver, and Clang
// cannot clone a template.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(INFLUENCE_NO_CLONES) && !defined(__clang__)
#define INFLUENCE_CLONES __attribute__((target_clones("avx2", "default")))
#else
#define INFLUENCE_CLONES
#endif

namespace influence {

namespace detail {
template <class Action>
[[gnu::flatten]] INFLUENCE_CLONES void run_cloned(const Action& action, std::exception_ptr& failure) noexcept {
  try {
    action();
  } catch (...) {
    failure = std::current_exception();
  }
}
}  // namespace detail

// INFLUENCE_CLONES for code that may throw: `action` and all that can be inlined into it.
template <class Action>
void vectorised(const Action& action) {
  std::exception_ptr failure;
  detail::run_cloned(action, failure);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace influence
