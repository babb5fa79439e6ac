#include "core/check/train.h"

namespace influence {

ModelData train(Network network, const IdDictionary& items, const History& history, const TrainOptions& options) {
  if (network.graph.edge_count() == 0) {
    throw Error(Fault::kInvalidData, "edges has no usable row",
                "A model needs an edge. Rows with a NULL id, and self-loops, are skipped.");
  }
  const Vec<uint32_t> actors = history.log.count_actors();
  if (history.log.size() == 0) {
    throw Error(Fault::kInvalidData, "actions has no usable row", "Rows with a NULL node, item or time are skipped.");
  }
  IdAppender trained;
  for (ItemId item = 0; item < items.size(); ++item) {
    if (actors[item] > 0) trained.append(items[item]);
  }
  ModelData model = fit(std::move(network), history, options.fit);
  model.trained_items = std::move(trained).finish();
  model.summary["actions"] = std::to_string(history.log.size());
  model.summary["items"] = std::to_string(model.trained_items.size());
  return model;
}

}  // namespace influence
