"""Forecasts and advice against planted truth, from models that were trained with the defaults on generated logs."""

import argparse
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from common import Database, Row, print_table
from societies import DAYS, NODES, Launches, Society, World

SOCIETIES = {
    "plain": Society(),
    "independent cascade": Society(independent=True),
    "fads": Society(fads=True),
    "people leave": Society(leaving_share=0.4),
    "tastes": Society(tastes=True),
    "topics multiply": Society(topics_multiply=True),
    "only dates": Society(only_dates=True),
    "no graph": Society(graph_is_known=False),
    "no influence": Society(in_weight=0, fads=True),
}
MESSAGES: list[list[str]] = [[], ["deterring"], ["weak"], ["strong"], ["strong", "weak"]]
CUT = 150  # the day up to which the models see the log
AGE, WITHIN = 1, 7  # days
K = 10


@dataclass
class Scores:
    """Of one society, over its worlds. Spreads leave out the seeds."""

    truth: list[float] = field(default_factory=list)
    spread: list[float] = field(default_factory=list)
    caca_spread: list[float] = field(default_factory=list)
    in_range: list[float] = field(default_factory=list)  # the share of true launches
    picks: list[Row] = field(default_factory=list)  # the true spreads of our seeds, the most followed, and the best
    live: list[Row] = field(default_factory=list)  # a later item's low, median and high, and what happened


def put(db: Database, table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
    db.run(f"CREATE TABLE {table} ({columns})")
    with db.connection.cursor() as cursor:
        cursor.copy_from(io.StringIO("".join("\t".join(map(str, row)) + "\n" for row in rows)), table)


def train(db: Database, world: World) -> None:
    topics = list(enumerate(world.item_topics()))
    actions = ((node, item, day) for item, own in topics for day, node in world.history(own))
    put(db, "log", "node int, item int, day float8", actions)
    put(db, "item_features", "item int, feature text", ((item, topic) for item, own in topics for topic in own))
    put(db, "edges", "source int, target int", zip(world.sources, world.targets))
    db.run("CREATE VIEW actions AS SELECT node, item, to_timestamp(86400 * day) AS acted_at FROM log")
    call = f"SELECT calt_train('SELECT node, item, acted_at FROM actions WHERE acted_at < to_timestamp({86400 * CUT})'"
    edges = "edges" if world.society.graph_is_known else None
    db.run(f"{call}, %s)", [edges])
    db.run(f"{call}, %s, model => 'caca', method => 'caca', holdout => 0)", [edges])


def seeds_of(db: Database, arguments: str, message: Sequence[str]) -> list[int]:
    return [node for node, in db.run(f"SELECT node::int FROM influence_seeds({K}, {arguments})", [message])]


def best_seeds(db: Database, world: World, message: Sequence[str]) -> list[int]:
    """The picks of someone who knows the true weights."""
    weights = np.minimum(1, world.weights(message, CUT))
    put(db, "weights", "source int, target int, weight float8", zip(world.sources, world.targets, weights))
    diffusion = "ic" if world.society.independent else "lt"
    db.run("SELECT calt_define('weights', model => 'truth', diffusion => %s)", [diffusion])
    return seeds_of(db, "%s, 'truth'", [])


def score_launches(db: Database, world: World, scores: Scores) -> None:
    crowd = world.dice.choice(np.flatnonzero(world.left_on > CUT), 100, replace=False).tolist()
    most_followed = np.argsort(-np.bincount(world.sources, minlength=NODES), kind="stable")[:K].tolist()
    for message in MESSAGES:
        launches = Launches(world, message, CUT)
        picks = seeds_of(db, "%s", message)
        for seeds in crowd, most_followed, picks:
            caused = launches.caused(seeds)
            scores.truth.append(caused.mean())
            question = "(%s, %s, model => %s, on_unknown => 'ignore')"
            for model, spreads in ("calt_model", scores.spread), ("caca", scores.caca_spread):
                spread = db.value(f"SELECT spread FROM influence_spread{question}", [seeds, message, model])
                spreads.append(spread - len(seeds))
            low, high = db.run(f"SELECT low, high FROM influence_outcomes{question}", [seeds, message, "calt_model"])[0]
            scores.in_range.append(np.mean((low <= caused + len(seeds)) & (caused + len(seeds) <= high)))
        if message == ["strong"]:
            lists = picks, most_followed, best_seeds(db, world, message)
            scores.picks.append(tuple(launches.caused(seeds).mean() for seeds in lists))


def score_live_items(db: Database, scores: Scores) -> None:
    db.run(
        "CREATE TABLE later AS SELECT item, count(*) AS happened"
        " FROM (SELECT *, min(day) OVER (PARTITION BY item) AS launch FROM log) actions"
        f" WHERE launch >= {CUT} AND launch < {DAYS - AGE - WITHIN} AND day <= launch + {AGE + WITHIN} GROUP BY item"
    )
    scores.live += db.run(
        "SELECT low, median, high, happened FROM influence_forecast('SELECT * FROM actions JOIN later USING (item)',"
        f" age => '{AGE} days', within => '{WITHIN} days') f JOIN later ON later.item = f.item::int ORDER BY later.item"
    )


def score(db: Database, society: Society, worlds: int) -> Scores:
    scores = Scores()
    for random_seed in range(worlds):
        db.run("CREATE SCHEMA world; SET search_path = world, public")
        world = World(society, random_seed)
        train(db, world)
        score_launches(db, world, scores)
        score_live_items(db, scores)
        db.run("DROP SCHEMA world CASCADE")
    return scores


def ratios(spreads: Sequence[float], truths: Sequence[float]) -> str:
    if not any(truths):
        return f"up to {max(spreads):.1f} people"
    return "{:.2f} ({:.2f} to {:.2f})".format(*np.quantile(np.divide(spreads, truths), [0.5, 0, 1]))


def figures(scores: Scores) -> list[str]:
    low, _, high, happened = np.array(scores.live).T
    ours, most_followed, best = np.sum(scores.picks, axis=0)
    return [
        ratios(scores.spread, scores.truth),
        ratios(scores.caca_spread, scores.truth),
        f"{np.mean(scores.in_range):.0%}",
        f"{ours / best:.0%} / {most_followed / best:.0%}" if best else "",
        f"{np.mean((low <= happened) & (happened <= high)):.0%}",
    ]


def plot_spreads(axes: Axes, results: dict[str, Scores]) -> None:
    with_graph = [scores for name, scores in results.items() if SOCIETIES[name].graph_is_known]
    without = [scores for name, scores in results.items() if not SOCIETIES[name].graph_is_known]
    for label, colour, pairs in (
        ("the paper's learner, caca", "darkgray", [(scores.truth, scores.caca_spread) for scores in with_graph]),
        ("default, not given the graph", "tab:orange", [(scores.truth, scores.spread) for scores in without]),
        ("default", "tab:blue", [(scores.truth, scores.spread) for scores in with_graph]),
    ):
        axes.scatter(*np.hstack(pairs), s=10, color=colour, alpha=0.7, linewidths=0, label=label)
    ticks = [0, 3, 10, 30, 100, 300]
    axes.plot([0, ticks[-1]], [0, ticks[-1]], color="black", linewidth=0.7)
    axes.set_xscale("symlog", linthresh=3, linscale=0.4)
    axes.set_yscale("symlog", linthresh=3, linscale=0.4)
    axes.minorticks_off()
    axes.set_xticks(ticks, map(str, ticks))
    axes.set_yticks(ticks, map(str, ticks))
    axes.set(title="Before a launch: how many will the seeds bring?", xlabel="planted truth", ylabel="forecast")
    axes.legend(loc="lower right")


def plot_ranges(axes: Axes, items: Sequence[Row], shown: int = 60) -> None:
    """Items are low, median, high and what happened. Those shown are evenly spaced in the order of their medians."""
    ranked = np.array(sorted(items, key=lambda item: float(item[1])), dtype=float)
    places = np.arange(shown)
    low, median, high, happened = ranked[(2 * places + 1) * len(ranked) // (2 * shown)].T
    inside = (low <= happened) & (happened <= high)
    axes.vlines(places, low, high, color="lightsteelblue", linewidth=4, label="forecast: 90% range")
    axes.plot(places, median, color="tab:blue", label="forecast: median")
    axes.scatter(places[inside], happened[inside], s=12, color="black", zorder=3, label="what happened")
    axes.scatter(places[~inside], happened[~inside], s=24, color="tab:red", marker="x", zorder=3, label="a miss")
    axes.set(xticks=[], xlabel=f"{shown} of {len(items):,} later items, in order of forecast")
    axes.legend(loc="upper left")


def plot(results: dict[str, Scores], path: Path) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    before, after = figure.subplots(1, 2)
    plot_spreads(before, results)
    plot_ranges(after, [item for scores in results.values() for item in scores.live])
    after.set(title="A day after it: how many by a week later?", ylabel="people who act")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=3, help="of each society")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    db = Database()
    results = {name: score(db, society, options.worlds) for name, society in SOCIETIES.items()}
    header = ["society", "spread / truth", "under caca", "launch in range", "seeds / most followed", "live in range"]
    print_table(header, ([name, *figures(scores)] for name, scores in results.items()))
    errors = np.concatenate(
        [
            np.abs(np.divide(scores.spread, scores.truth) - 1)
            for name, scores in results.items()
            if SOCIETIES[name].graph_is_known and SOCIETIES[name].in_weight
        ]
    )
    print(
        "\nGiven the graph, half of {} spreads are within {:.0%} of the truth, nine in ten within {:.0%}, all within"
        " {:.0%}.".format(len(errors), *np.quantile(errors, [0.5, 0.9, 1]))
    )
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
