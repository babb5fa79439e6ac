#include "core/learn/pooled/neighbours.h"

#include "core/base/build_lists.h"
#include "core/base/random.h"
#include "core/evidence/meetings.h"

namespace influence {
namespace {

// How many of an action's neighbours are kept as they are, and how many more stand for the rest.
constexpr size_t kLatest = 8;
constexpr size_t kSampled = 16;

struct Candidate {
  Neighbour neighbour;
  uint32_t source_entry;
  double lag;  // kNever if it cannot be the cause
};

void thin_out(Vec<Candidate>& candidates, uint32_t entry) {
  if (candidates.size() <= kLatest + kSampled) return;
  // Ties by a hash, or the smallest ids would get all the credit.
  const auto order = [&](const Candidate& candidate) {
    return std::pair(candidate.lag, QuickRandom::at(entry, candidate.source_entry));
  };
  std::array<Candidate, kLatest> latest;
  std::ranges::partial_sort_copy(candidates, latest, {}, order, order);
  std::erase_if(candidates, [&, last = order(latest.back())](const Candidate& candidate) {
    return candidate.lag <= last.first && order(candidate) <= last;
  });
  const size_t stride = std::min<size_t>((candidates.size() + kSampled - 1) / kSampled, UINT16_MAX);
  size_t kept = 0;
  for (size_t place = scramble(entry) % stride; place < candidates.size(); place += stride) {
    candidates[kept] = candidates[place];
    candidates[kept++].neighbour.count = static_cast<uint16_t>(stride);
  }
  candidates.resize(kept);
  candidates.insert(candidates.end(), latest.begin(), latest.end());
}

// The entry of a tied neighbour's action, or none.
std::optional<uint32_t> tied_entry(const Facts& facts, uint32_t entry, const Neighbour& neighbour) {
  if (neighbour.lag != 0) return std::nullopt;
  const Span<Action> actions = facts.log().first.values;
  const uint32_t theirs = facts.log().entry_of(facts.network.graph.source(neighbour.edge), actions[entry].item);
  return actions[theirs].time == actions[entry].time ? std::optional(theirs) : std::nullopt;
}

// A depth-first search from each action to its tied neighbours drops the edges that close a cycle. Returns a rank
// for each entry, in which causes come first.
Vec<uint32_t> break_cycles(const Facts& facts, Lists<Neighbour>& neighbours) {
  enum State : uint8_t { kNew, kOpen, kDone };
  Vec<State> states(neighbours.count());
  Vec<std::pair<uint32_t, uint32_t>> stack;
  Vec<uint32_t> ranks(neighbours.count());
  uint32_t done = 0;
  // A random quarter of the actions go first, so that ids do not decide the order.
  for (uint32_t turn = 0; turn < 2 * neighbours.count(); ++turn) {
    const uint32_t start = turn % neighbours.count();
    if (states[start] != kNew || (turn < neighbours.count() && scramble(start) % 4 != 0)) continue;
    states[start] = kOpen;
    stack.emplace_back(start, neighbours.begin(start));
    while (!stack.empty()) {
      checkpoint();
      auto& [entry, next] = stack.back();
      if (next == neighbours.end(entry)) {
        states[entry] = kDone;
        ranks[entry] = done++;
        stack.pop_back();
        continue;
      }
      Neighbour& neighbour = neighbours.values[next++];
      const std::optional<uint32_t> tied = tied_entry(facts, entry, neighbour);
      if (!tied) continue;
      // A known order goes before a guessed one, so no guess may lead to an action that followed its referrer at once.
      const bool is_guess = facts.origins[entry] != Origin::kReferral || next != neighbours.begin(entry) + 1;
      const bool follows_referrer = facts.origins[*tied] == Origin::kReferral && neighbours[*tied][0].lag == 0;
      if (states[*tied] == kDone) continue;
      if (states[*tied] == kOpen || (is_guess && follows_referrer)) {
        neighbour.lag = Neighbour::kTooLate;
        continue;
      }
      states[*tied] = kOpen;
      stack.emplace_back(*tied, neighbours.begin(*tied));
    }
  }
  return ranks;
}

bool has_cause(Span<Neighbour> neighbours) {
  return std::ranges::any_of(neighbours, [](const Neighbour& each) { return each.lag != Neighbour::kTooLate; });
}

// Somebody has to be first. Of those tied for that, it is one that no neighbour can have caused.
void find_authors(Facts& facts, Span<uint32_t> ranks) {
  for_each_key(facts.events.count(), [&](ItemId item) {
    const Span<Event> events = std::as_const(facts.events)[item];
    if (events.empty()) return;
    const Event& author = *std::ranges::min_element(events, {}, [&](const Event& event) {
      return std::pair(event.time, ranks.empty() ? scramble(event.entry) : ranks[event.entry]);
    });
    facts.origins[author.entry] = Origin::kAuthor;
  });
}

}  // namespace

Neighbours find_neighbours(Facts& facts) {
  const History& history = facts.history;
  const Graph& graph = facts.network.graph;
  const Lists<Action>& first = facts.log().first;
  const ExposureRule rule(facts.log(), history.max_delay);
  Neighbours result{{}, Vec<uint32_t>(facts.log().item_count), Vec<uint32_t>(facts.node_count())};
  Vec<uint32_t> offsets(facts.action_count() + 1);
  std::atomic<size_t> tied_actions = 0;
  MeetingFinder finder(graph, facts.log());
  PerWorker<Vec<Candidate>> buffers;

  const auto add_action = [&](NodeId target, Span<Meeting> meetings, Vec<Neighbour>& list) {
    const uint32_t entry = meetings[0].entry;
    const Action own = first.values[entry];
    const auto referral = std::ranges::lower_bound(history.referrals, Referral{target, own.item, 0});
    const bool is_referred =
        referral != history.referrals.end() && referral->node == target && referral->item == own.item;
    Vec<Candidate>& candidates = buffers.local();
    candidates.clear();
    bool is_adoption = false;
    bool is_tied = false;
    std::optional<Neighbour> referrer;
    for (const auto& [same, edge, source_entry] : meetings) {
      const Action& theirs = first.values[source_entry];
      const double lag = own.time - theirs.time;
      const bool is_referrer = is_referred && graph.source(edge) == referral->referrer && lag >= 0;
      const auto [from, until] = facts.window(edge, target);
      const bool is_linked = history.linked_at.empty() || theirs.time >= history.linked_at[edge];
      is_adoption |=
          (is_linked || is_referrer) && rule.precedence(graph.source(edge), theirs, own.time) == Precedence::kParent;
      is_tied |= (is_linked || is_referrer) && lag == 0;
      const bool is_evidence = history.is_marginal.empty() || history.is_marginal[edge] == 0;
      const Neighbour neighbour{edge, 0, 1, lag < 0 ? Neighbour::kTooLate : facts.bins.of(lag),
                                facts.cover(theirs.time).bin};
      if (lag >= history.max_delay) continue;
      if (is_referrer) {
        referrer = neighbour;
      } else if (theirs.time >= from && theirs.time <= until && (is_evidence || lag < 0)) {
        candidates.push_back({neighbour, source_entry, lag < 0 ? kNever : lag});
      }
    }
    thin_out(candidates, entry);
    if (referrer) {
      facts.origins[entry] = Origin::kReferral;
      list.push_back(*referrer);
    }
    for (const Candidate& candidate : candidates) list.push_back(candidate.neighbour);
    offsets[entry + 1] = static_cast<uint32_t>(candidates.size() + (referrer ? 1 : 0));
    if (is_adoption) std::atomic_ref(result.adoptions[own.item]).fetch_add(1, std::memory_order_relaxed);
    if (is_tied) tied_actions.fetch_add(1, std::memory_order_relaxed);
  };
  result.by_entry.values =
      build_lists<Neighbour>(facts.node_count(), [&](NodeId target, Vec<Neighbour>& list) {
        finder.for_each_item(target, [&](Span<Meeting> meetings) { add_action(target, meetings, list); });
      }).values;
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  result.by_entry.offsets = std::move(offsets);
  result.tied_actions = tied_actions;

  find_authors(facts, result.tied_actions > 0 ? break_cycles(facts, result.by_entry) : Vec<uint32_t>());
  for_each_key(facts.node_count(), [&](NodeId node) {
    for (uint32_t entry = first.begin(node); entry < first.end(node); ++entry) {
      const Span<Neighbour> neighbours = std::as_const(result.by_entry)[entry];
      result.unprompted[node] += has_cause(neighbours) ? 0 : 1;
      // The referrer comes first, and a cycle of referrals loses one.
      if (facts.origins[entry] == Origin::kReferral && neighbours[0].lag == Neighbour::kTooLate)
        facts.origins[entry] = Origin::kUnknown;
    }
  });
  return result;
}

}  // namespace influence
