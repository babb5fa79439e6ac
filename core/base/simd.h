// Loops that the compiler can vectorise by itself. Those that it cannot are written with Highway, as in arcs.cpp.
#pragma once

namespace influence {

#ifdef __x86_64__
template <class Action>
[[gnu::flatten, gnu::target("avx2")]] void run_with_avx2(const Action& action) {
  action();
}
#endif

// Runs `action`, and all that can be inlined into it, with the processor's wider vectors.
template <class Action>
void vectorised(const Action& action) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return run_with_avx2(action);
#endif
  action();
}

}  // namespace influence
