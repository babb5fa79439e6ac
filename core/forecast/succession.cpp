// Contract: see the header. Method: the ranker scores a shortlist of the nodes with the strongest ties to the actors,
// the most active ones and those who acted last. A systematic sample of all the others stands for them in the sum of
// the odds, so no call passes over all nodes.
#include "core/forecast/succession.h"

#include "core/base/simd.h"

namespace influence {
namespace {

// The lengths of the shortlist's parts, to each of which k is added.
constexpr size_t kListedByTies = 2048;
constexpr size_t kListedRegulars = 1024;
constexpr size_t kListedMoments = 512;

constexpr size_t kSampledOthers = 256;

struct Listed {
  NodeId node;
  double stands_for = 1;  // so many nodes in the sum of the odds
  bool is_candidate = true;
};

Vec<Listed> shortlist(const Model& model, Span<Event> moments, size_t actors, size_t k, Prospects& prospects) {
  Vec<std::pair<float, NodeId>> by_lead;
  by_lead.reserve(prospects.tied().size());
  for (const Ties& ties : prospects.tied()) {
    if (!ties.has_acted) by_lead.emplace_back(prospects.lead(ties), ties.node);
  }
  checkpoint();
  const size_t kept = std::min(by_lead.size(), kListedByTies + k);
  std::ranges::nth_element(by_lead, by_lead.begin() + static_cast<ptrdiff_t>(kept), std::greater());

  Vec<Listed> listed;
  const auto list = [&](NodeId node) {
    checkpoint();
    if (prospects.take(node)) listed.push_back({node});
  };
  for (const auto& [lead, node] : std::span(by_lead).first(kept)) list(node);
  for (const Event& moment : moments.last(std::min(moments.size(), kListedMoments + k))) list(moment.node);
  const auto& regulars = model.derived<Regulars>();
  const size_t leading = std::min(regulars.nodes.size(), kListedRegulars + kSampledOthers + k + actors);
  for (const NodeId node : Span<NodeId>(regulars.nodes).first(leading)) list(node);

  const double step = (regulars.weight_before.back() - regulars.weight_before[leading]) / kSampledOthers;
  for (size_t drawn = 0; drawn < kSampledOthers && step > 0; ++drawn) {
    const size_t place = regulars.place_at(regulars.weight_before[leading] + (static_cast<double>(drawn) + 0.5) * step);
    const Ties ties = prospects.ties_of(regulars.nodes[place]);
    if (ties.has_acted || ties.is_taken) continue;
    listed.push_back({ties.node, step / (regulars.weight_before[place + 1] - regulars.weight_before[place]), false});
  }
  return listed;
}

// Nodes that only the recent actions show are no regulars, so a sample of those actions stands for the unlisted ones.
void sample_outsiders(const Model& model, const RecentActions& recent, Span<Event> moments, const Prospects& prospects,
                      Vec<Listed>& listed) {
  const size_t stride = moments.size() / kSampledOthers + 1;
  for (size_t moment = stride / 2; moment < moments.size(); moment += stride) {
    const Ties ties = prospects.ties_of(moments[moment].node);
    if (ties.has_acted || ties.is_taken || Regulars::weight_of(model, ties.node) > 0) continue;
    listed.push_back(
        {ties.node, static_cast<double>(stride) / recent.trace_of(ties.node, moments.size()).moments, false});
  }
}

// The item's own newcomers so far count beside the usual share.
double newcomer_share(const Model& model, Span<Event> actors, const RecentActions& recent) {
  constexpr double kUsualWeight = 8;  // in actors
  const Span<Event> latest = actors.last(std::min(actors.size() - 1, Prospects::kLatestNeighbours));
  const auto newcomers = std::ranges::count_if(latest, [&](const Event& actor) {
    return Regulars::weight_of(model, actor.node) == 0 &&
           recent.trace_of(actor.node, recent.before(actor.time).size()).moments == 0;
  });
  const Succession::Settings& settings = model.succession.settings[0];
  // Those who acted within the model's log are known to it now, whatever they were then.
  const auto telling = latest.end() - std::ranges::upper_bound(latest, settings.end, {}, &Event::time);
  return (static_cast<double>(newcomers) + kUsualWeight * settings.newcomer_share) /
         (static_cast<double>(std::max(telling, newcomers)) + kUsualWeight);
}

}  // namespace

Vec<Adopter> rank_adopters(const Model& model, const LiveItem& item, const Stretch& stretch,
                           const RecentActions& recent, size_t node_bound, size_t k, Prospects& prospects) {
  constexpr size_t kAhead = 4;
  prospects.load(model, item, stretch, recent, node_bound);
  const Span<Event> moments = recent.before(item.now);
  Vec<Listed> listed = shortlist(model, moments, item.actors.size(), std::min(k, node_bound), prospects);
  sample_outsiders(model, recent, moments, prospects, listed);
  Vec<float> scores(listed.size());
  vectorised([&] {
    for (size_t place = 0; place < listed.size(); ++place) {
      checkpoint();
      if (place + kAhead < listed.size()) prospects.prefetch(listed[place + kAhead].node);
      scores[place] = model.succession.ranker(prospects.describe(prospects.ties_of(listed[place].node)));
    }
  });
  if (scores.empty()) return {};
  const float highest = std::ranges::max(scores);
  Vec<Adopter> adopters;
  adopters.reserve(listed.size());
  double total = 0;
  for (size_t place = 0; place < listed.size(); ++place) {
    const double odds = std::exp(scores[place] - highest);
    total += odds * listed[place].stands_for;
    if (listed[place].is_candidate) adopters.push_back({listed[place].node, odds});
  }
  keep_likeliest(adopters, k);
  const double known_share = 1 - newcomer_share(model, item.actors, recent);
  for (Adopter& adopter : adopters) adopter.probability *= known_share / total;
  return adopters;
}

}  // namespace influence
