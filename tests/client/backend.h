// A session's server process, seen from the operating system.
#pragma once

#include <ctime>
#include <filesystem>
#include <fstream>

#include "tests/client/database.h"

class Backend {
 public:
  explicit Backend(const Session& session) : pid_(session.pid()) { clock_getcpuclockid(std::stoi(pid_), &clock_); }

  const std::string& pid() const { return pid_; }
  bool is_alive() const { return std::filesystem::exists("/proc/" + pid_); }
  long threads() const { return status("Threads:"); }
  long private_megabytes() const { return status("RssAnon:") / 1024; }

  // Of all its threads. Unlike the wall clock, this does not run while a busy machine keeps the process waiting.
  double cpu_ms() const {
    timespec time{};
    clock_gettime(clock_, &time);
    return 1e3 * static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_nsec);
  }

 private:
  long status(const std::string& field) const {
    std::ifstream file("/proc/" + pid_ + "/status");
    for (std::string word; file >> word && word != field;) {
    }
    long value = 0;
    file >> value;
    return value;
  }

  std::string pid_;
  clockid_t clock_{};
};
