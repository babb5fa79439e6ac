#pragma once

#include <limits>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <typeindex>

#include "core/graph/network_builder.h"
#include "core/model/delays.h"

namespace influence {

enum class Diffusion : uint8_t { kLinearThreshold, kIndependentCascade };
enum class Link : uint8_t { kLinear, kSigmoid };

// Far above anything learned, and low enough that no sum overflows a float.
inline constexpr double kLargestStrength = 1e12;
inline constexpr double kLargestEffect = 1e6;

// Provenance and counts as text, under the names of the columns of calt_info.
using Summary = std::map<std::string, std::string, std::less<>>;

// A network with weights. core/model/weights.h turns the parameters into an edge's weight for a message.
struct Model : Network {
  Diffusion diffusion = Diffusion::kLinearThreshold;
  Link link = Link::kLinear;

  // By edge. Linear link: b and q. Sigmoid link: `base` is x, the share of 1 / in-degree at no match.
  // An empty `base` means b = 1 / in-degree, or x = `sigmoid_share`; an empty `boost` means q = 0.
  Vec<double> base, boost;
  double sigmoid_share = 0;
  double full_match_factor = 1;  // the sigmoid's c

  // By feature.
  Vec<double> strength;
  Vec<double> effect;              // on a message's appeal; empty if the appeal is always 1
  Vec<int64_t> feature_adoptions;  // empty unless trained

  Delays delays;

  // Of a trained model: the items that it learned from, and the longest delay of an adoption in microseconds.
  IdDictionary trained_items;
  double max_delay = std::numeric_limits<double>::infinity();

  Summary summary;

  // A table computed from the finished model on first use and kept with it. T is constructed from the model or from
  // its graph. Inside a task, it must exist already.
  template <class T>
  const T& derived() const {
    std::shared_ptr<const void>& table = derived_[typeid(T)];
    if (!table) {
      if constexpr (std::is_constructible_v<T, const Model&>) {
        table = std::make_shared<const T>(*this);
      } else {
        table = std::make_shared<const T>(graph);
      }
    }
    return *static_cast<const T*>(table.get());
  }

  // Call after changing a model that has been used.
  void forget_derived() { derived_.clear(); }

 private:
  mutable std::map<std::type_index, std::shared_ptr<const void>> derived_;
};

// For each feature, the ascending nodes that are interested in it.
struct Audiences : Lists<NodeId> {
  explicit Audiences(const Model& model) : Lists<NodeId>(transpose(model.interests, model.features.size())) {}
};

// The features of a message, without repeats.
using Message = Vec<FeatureId>;

}  // namespace influence
