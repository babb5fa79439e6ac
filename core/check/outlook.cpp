#include "core/check/outlook.h"

namespace influence {

Outlook::Outlook(const Model& model, const ActionLog& /*log*/, const Catalog& /*catalog*/, double /*end*/)
    : model_(model) {}

double Outlook::hazard_in_hindsight(NodeId, ItemId, double, double) const { return 0; }
double Outlook::hazard_ahead(NodeId, ItemId, double) const { return 0; }
double Outlook::weight_factor(NodeId, NodeId, double) const { return 1; }

double Outlook::arriving_share(double from, double to) const {
  return model_.delays.are_known() ? model_.delays.chance_within(to) - model_.delays.chance_within(from) : 1;
}

}  // namespace influence
