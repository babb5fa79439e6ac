"""Generated logs whose true influence is known, and in which it is only one of the reasons to act.

These are the societies of tests/core/clocked_logs.h, with more ways to depart from what the learner assumes.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Arrival = tuple[float, int]  # the day, and who

NODES = 2000
CIRCLE = 40  # nodes with the same quotient by this are friends
ITEMS = 4000
DAYS = 200
FINDERS = 10  # how many find the average item by themselves
MEDIAN_DELAY = 0.25  # days
FAN_SHARE = 0.2
# What each topic adds to the weights, as a share of them.
EFFECTS = {"strong": 1.2, "weak": 0.5, "idle": 0.0, "deterring": -0.6}


@dataclass(frozen=True)
class Society:
    in_weight: float = 0.25  # the mean sum of a node's weights, for an item without topics
    independent: bool = False  # independent cascade in place of linear threshold
    fads: bool = False  # whole circles find items at once, and the famous find them early
    leaving_share: float = 0
    tastes: bool = False  # a topic attracts only its fans, and them the more
    topics_multiply: bool = False  # where the learner adds them up
    only_dates: bool = False
    graph_is_known: bool = True


class World:
    def __init__(self, society: Society, random_seed: int) -> None:
        self.society = society
        self.dice = np.random.default_rng(random_seed)
        self.fame = self.factors(1.3, NODES)
        self.activity = self.factors(0.9, NODES)
        self.targets, self.sources = self.follows()
        self.in_degrees = np.bincount(self.targets, minlength=NODES)
        self.base = society.in_weight / self.in_degrees[self.targets] * self.factors(0.6, len(self.targets))
        self.base *= self.factors(0.6, NODES)[self.sources] * self.factors(0.3, NODES)[self.targets]
        fan_share = FAN_SHARE if society.tastes else 1
        self.affinity = {topic: (self.dice.random(NODES) < fan_share) / fan_share for topic in EFFECTS}
        self.left_on = np.where(self.dice.random(NODES) < society.leaving_share, DAYS * self.dice.random(NODES), np.inf)

    def factors(self, sigma: float, count: int) -> Floats:
        """Log-normal, with a mean of 1."""
        return self.dice.lognormal(-sigma**2 / 2, sigma, count)

    def follows(self) -> Ints:
        """Targets and sources, by target. Three in four of a node's sources are in its circle, and the rest famous."""
        targets = np.repeat(np.arange(NODES), self.dice.integers(4, 11, NODES))
        friends = targets - targets % CIRCLE + self.dice.integers(CIRCLE, size=len(targets))
        famous = self.dice.choice(NODES, len(targets), p=self.fame / self.fame.sum())
        sources = np.where(self.dice.random(len(targets)) < 0.75, friends, famous)
        pairs: Ints = np.unique(np.stack([targets, sources])[:, sources != targets], axis=1)
        return pairs

    def weights(self, topics: Sequence[str], day: float) -> Floats:
        """By edge, for an item of average appeal that is launched on that day."""
        pull = np.ones(NODES)
        for topic in sorted(topics, key=EFFECTS.__getitem__, reverse=True):
            effect = EFFECTS[topic]
            if effect < 0 or self.society.topics_multiply:
                pull *= 1 + effect
            else:
                pull += effect * self.affinity[topic]
        present = self.left_on > day
        weights: Floats = self.base * (pull * present)[self.targets] * present[self.sources]
        return weights

    def live_edges(self, weights: Floats) -> Ints:
        """Those of one item, which has an appeal of its own. Under LT at most one edge into a node is live."""
        weights = weights * self.factors(0.3, 1)
        if self.society.independent:
            return np.flatnonzero(self.dice.random(len(weights)) < weights)
        totals = np.bincount(self.targets, weights, NODES)
        points = self.dice.random(NODES) * np.maximum(totals, 1)
        live: Ints = np.searchsorted(np.cumsum(weights), (np.cumsum(totals) - totals + points)[points < totals])
        return live

    def discoveries(self, launch: float) -> list[Arrival]:
        """Who would come across a new item unprompted: its author, the active, and in a fad one circle all at once."""
        count = 1 + self.dice.poisson(FINDERS * self.factors(0.6, 1)[0])
        nodes = self.dice.choice(NODES, count, p=self.activity / self.activity.sum())
        lags = 2 * self.dice.lognormal(0, 1, count) / (np.sqrt(self.fame[nodes]) if self.society.fads else 1)
        lags[0] = 0
        if self.society.fads and self.dice.random() < 0.5:
            circle = self.dice.integers(NODES // CIRCLE) * CIRCLE + np.arange(CIRCLE)
            swept = circle[self.dice.exponential(size=CIRCLE) < 0.25 * self.activity[circle]]
            nodes = np.append(nodes, swept)
            lags = np.append(lags, self.dice.exponential(3) + self.dice.exponential(1 / 3, len(swept)))
        return sorted(zip((launch + lags).tolist(), nodes.tolist()))

    def history(self, topics: Sequence[str]) -> Iterator[Arrival]:
        """The logged actions on a new item."""
        launch = DAYS * self.dice.random()
        live = self.live_edges(self.weights(topics, launch))
        followers = defaultdict(list)
        for source, target in zip(self.sources[live].tolist(), self.targets[live].tolist()):
            followers[source].append(target)
        due, acted = self.discoveries(launch), set()
        while due and due[0][0] <= DAYS:
            day, node = heapq.heappop(due)
            if node in acted or day > self.left_on[node]:
                continue
            acted.add(node)
            yield int(day) if self.society.only_dates else day, node
            for follower in followers[node]:
                heapq.heappush(due, (day + MEDIAN_DELAY * self.dice.lognormal(0, 0.8), follower))

    def item_topics(self) -> list[list[str]]:
        """Each item has up to two."""
        return [self.dice.choice(list(EFFECTS), count, False).tolist() for count in self.dice.integers(3, size=ITEMS)]


class Launches:
    """The truth about a message: many launches of it, side by side as one graph of live edges."""

    COUNT = 1000

    def __init__(self, world: World, topics: Sequence[str], day: float) -> None:
        weights = world.weights(topics, day)
        lives = [world.live_edges(weights) for _ in range(self.COUNT)]
        self.sources, self.targets = (
            np.concatenate([ends[live] + NODES * launch for launch, live in enumerate(lives)])
            for ends in (world.sources, world.targets)
        )

    def caused(self, seeds: Sequence[int]) -> Ints:
        """By launch, how many others act because the seeds do."""
        active = np.tile(np.isin(np.arange(NODES), seeds), self.COUNT)
        while len(reached := self.targets[active[self.sources] & ~active[self.targets]]):
            active[reached] = True
        counts: Ints = active.reshape(self.COUNT, NODES).sum(axis=1) - len(seeds)
        return counts
