#pragma once

#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <typeindex>

#include "core/base/shelf.h"
#include "core/graph/network_builder.h"
#include "core/model/background.h"
#include "core/model/delays.h"
#include "core/model/forecaster.h"
#include "core/model/posterior.h"
#include "core/model/summary.h"

namespace influence {

enum class Diffusion : uint8_t { kLinearThreshold, kIndependentCascade };
enum class Link : uint8_t { kLinear, kSigmoid };

// Far above anything learned, and low enough that no sum overflows a float.
inline constexpr double kLargestStrength = 1e12;
inline constexpr double kLargestEffect = 1e6;

// A network with weights, as it is built and stored. Copies share the arrays. core/model/weights.h turns the parameters
// into an edge's weight for a message.
struct ModelData : Network {
  Diffusion diffusion = Diffusion::kLinearThreshold;
  Link link = Link::kLinear;

  // By edge. Linear link: b and q. Sigmoid link: `base` is x, the share of 1 / in-degree at no match.
  // An empty `base` means b = 1 / in-degree, or x = `sigmoid_share`; an empty `boost` means q = 0.
  Frozen<double> base, boost;
  double sigmoid_share = 0;
  double full_match_factor = 1;  // the sigmoid's c

  // By feature.
  Frozen<double> strength;
  Frozen<double> effect;              // on a message's appeal; empty if the appeal is always 1
  Frozen<int64_t> feature_adoptions;  // empty unless trained

  // By node: the number of items that it acted on in the log. Empty unless trained, and in older stored models.
  Frozen<uint32_t> node_actions;

  Delays delays;
  Background background;
  Posterior posterior;
  Succession succession;
  Growth growth;

  // Of a trained model: the items that it learned from, and the longest delay of an adoption in microseconds.
  IdDictionary trained_items;
  double max_delay = kNever;

  Summary summary;
};

// A finished model, which questions are asked of. To change one, make another from its data.
//
// It also keeps one object of each type that `derived` or `scratch` is asked for, constructed on first use from the
// model or else from its graph. That is not thread-safe: a task may ask only for one that exists already.
class Model : public ModelData {
 public:
  // The shelf, if there is one, is for this data alone.
  explicit Model(ModelData data, std::unique_ptr<Shelf> shelf = nullptr)
      : ModelData(std::move(data)), shelf_(std::move(shelf)) {}
  // Without the shelf and the kept objects, which point into the original.
  Model(const Model& other) : ModelData(other) {}
  Model& operator=(const Model&) = delete;

  // An immutable table that depends on the model alone.
  template <class T>
  const T& derived() const {
    return kept<T>(derived_);
  }

  // This process's mutable state, such as buffers and caches, which spares later calls some work.
  template <class T>
  T& scratch() const {
    return kept<T>(scratch_);
  }

  // Has `build` fill the arrays of a table, unless another process has done so for this model. Not inside a task.
  template <class... T>
  void share(const std::string& name, const std::function<void()>& build, Frozen<T>&... arrays) const {
    const auto for_each_array = [&](const auto& visit) { (visit(arrays), ...); };
    share_arrays(shelf_.get(), name, for_each_array, build);
  }

 private:
  using ByType = std::map<std::type_index, std::shared_ptr<void>>;

  template <class T>
  T& kept(ByType& objects) const {
    std::shared_ptr<void>& object = objects[typeid(T)];
    if (!object) {
      if constexpr (std::is_constructible_v<T, const Model&>) {
        object = std::make_shared<T>(*this);
      } else {
        object = std::make_shared<T>(graph);
      }
    }
    return *static_cast<T*>(object.get());
  }

  std::unique_ptr<Shelf> shelf_;
  mutable ByType derived_, scratch_;
};

// For each source, its edges by ascending target.
struct OutEdges : FrozenLists<OutEdge> {
  explicit OutEdges(const Graph& graph) : FrozenLists<OutEdge>(list_out_edges(graph)) {}
  explicit OutEdges(const Model& model) {
    const auto build = [&] { *this = OutEdges(model.graph); };
    model.share("out_edges", build, offsets, values);
  }
};

// For each feature, the ascending nodes that are interested in it.
struct Audiences : FrozenLists<NodeId> {
  explicit Audiences(const Model& model) {
    const auto build = [&] { FrozenLists<NodeId>::operator=(transpose(model.interests, model.features.size())); };
    model.share("audiences", build, offsets, values);
  }
};

// The features of a message, without repeats.
using Message = Vec<FeatureId>;

}  // namespace influence
