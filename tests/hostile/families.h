// Seeded graphs that tempt a sampler to miss something, with answers from closed forms or plain simulation.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "tests/hostile/plain.h"

namespace hostile {

inline constexpr int kSeed = 0;
// Follows nobody and has one follower, the seed. So to have seen it fail says nothing about what the seed reaches.
inline constexpr int kBystander = 1;

struct Case {
  Network network;
  bool has_values = false;
  int features = 0;                               // each has a gain above 0
  std::vector<int> best{};                        // in greedy's order
  std::function<Truth(const Message&)> spread{};  // from the seed
  std::function<Truth(const Message&)> gain{};    // over no features
  // What blocking a node saves of the spread with the best feature. Empty if unknown; else the best node is among them.
  std::map<int, Truth> cuts{};
};

struct Family {
  std::string name;
  // Odd numbers are LT, and even ones IC.
  std::function<Case(unsigned number)> make;
};

const std::vector<Family>& families();

}  // namespace hostile
