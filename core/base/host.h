// What the engine needs from the program that runs it.
#pragma once

#include <csignal>
#include <cstddef>
#include <limits>
#include <string>

namespace influence {

inline constexpr volatile std::sig_atomic_t kNeverInterrupted = 0;

struct Host {
  unsigned threads = 1;
  size_t memory_limit = std::numeric_limits<size_t>::max();
  const volatile std::sig_atomic_t* interrupt_pending = &kNeverInterrupted;

  // These two run on the calling thread while no worker runs, and may throw.
  void (*handle_interrupt)() = [] {};
  void (*notify)(const std::string& message) = [](const std::string&) {};

  // Frees something cached, from any thread. False if nothing is left to free.
  bool (*release_memory)() = [] { return false; };
};

inline constinit Host host;

}  // namespace influence
