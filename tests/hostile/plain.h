// A network, and a plain simulation of it that shares no code with the engine.
#pragma once

#include <cmath>
#include <set>
#include <vector>

namespace hostile {

using Message = std::set<int>;

// An expectation with its standard error, which is 0 for a closed form.
struct Truth {
  double mean = 0, error = 0;

  // Errors add up in full, since terms may come from one simulation.
  Truth operator+(const Truth& other) const { return {mean + other.mean, error + other.error}; }
  Truth operator-(const Truth& other) const { return {mean - other.mean, std::hypot(error, other.error)}; }
  Truth operator*(const Truth& other) const {
    return {mean * other.mean, std::hypot(error * other.mean, mean * other.error)};
  }
};

struct Network {
  struct Edge {
    int target;
    double weight, boost;
  };
  struct Node {
    double value = 1;
    std::vector<int> interests{};
    std::vector<Edge> edges{};
  };

  bool is_threshold = false;  // then the weights into a node add up to at most 1, whatever the message
  std::vector<Node> nodes{};
};

// The value that a seed reaches, from about `work` steps. Calls with one `stream` play the same worlds.
Truth simulate(const Network& network, int seed, const Message& message, double work, unsigned stream = 0);

}  // namespace hostile
