"""Cumulative regret of influence_explore from nothing, against influence_seeds on the true weights.

The campaigns are tables, so against a server that stays up an interrupted run carries on where it stopped.
"""

import argparse
from itertools import accumulate
from pathlib import Path

from matplotlib.figure import Figure

from common import Database, print_table
from networks import build_model, exists

K = 10
ROUNDS = 200
WORLDS = 200
TRUTHS = [f"{graph}_{weights}_ic" for graph in ("nethept", "vk") for weights in ("wc", "trivalency")]
METHODS = ["cucb", "thompson"]


def spread_query(seeds: str, truth: str, worlds: int, random_seed: int) -> str:
    arguments = f"({seeds}), model => '{truth}', runs => {worlds}, random_seed => {random_seed}"
    return f"SELECT sum(probability) FROM influence_reach({arguments})"


def explore_query(truth: str, method: str) -> str:
    arguments = f"'{truth}_{method}_trials', {K}, '{truth}_graph', '{method}'"
    return f"SELECT string_agg(node, ',') FROM influence_explore({arguments})"


def play(database: Database, truth: str, method: str) -> list[float]:
    """The expected spread of each round's seeds, measured in other worlds than the one that is played."""
    campaign = f"{truth}_{method}"
    columns = "round int, source int, target int, succeeded bool"
    database.run(f"CREATE UNLOGGED TABLE IF NOT EXISTS {campaign}_trials ({columns})")
    database.run(f"CREATE UNLOGGED TABLE IF NOT EXISTS {campaign} (round int, spread float8)")
    for number in range(database.value(f"SELECT count(*) FROM {campaign}") + 1, ROUNDS + 1):
        seeds = f"'{database.value(explore_query(truth, method))}'"
        database.run(
            f"INSERT INTO {campaign}_trials SELECT round, source::int, target::int, succeeded"
            f" FROM influence_play({seeds}, {number}, model => '{truth}');"
            f"INSERT INTO {campaign} SELECT {number}, ({spread_query(seeds, truth, WORLDS, number)})"
        )
    return [row[0] for row in database.run(f"SELECT spread FROM {campaign} ORDER BY round")]


def regret_curves(database: Database, truth: str) -> dict[str, list[float]]:
    build_model(database, truth)
    if not exists(database, f"{truth}_graph"):
        edges = f"SELECT source, target, 0 AS weight FROM {truth.split('_')[0]}.edges"
        database.run(f"SELECT calt_define(%s, model => '{truth}_graph')", [edges])
    spreads = {method: play(database, truth, method) for method in METHODS}
    informed = f"SELECT string_agg(node, ',') FROM influence_seeds({K}, model => '{truth}')"
    best = database.value(spread_query(informed, truth, WORLDS * ROUNDS, -1))
    return {method: list(accumulate(best - spread for spread in spreads[method])) for method in METHODS}


def last_round_ms(database: Database, truth: str) -> list[str]:
    queries = [
        explore_query(truth, "thompson"),
        f"COPY {truth}_thompson_trials TO '/dev/null' BINARY",
        f"SELECT influence_seeds({K}, model => '{truth}')",
    ]
    return [f"{1000 * database.seconds(query, repeats=2):.0f}" for query in queries]


def plot(curves: dict[str, dict[str, list[float]]], path: Path) -> None:
    figure = Figure(figsize=(2.7 * len(curves), 2.6), layout="constrained")
    for place, (truth, by_method) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(1, len(curves), place, title=truth[:-3].replace("_", ", "), xlabel="round")
        for method, curve in by_method.items():
            axes.plot(range(1, ROUNDS + 1), curve, label=method)
    figure.axes[0].set_ylabel("cumulative regret, nodes")
    figure.axes[0].legend()
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("truths", nargs="*", default=TRUTHS)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    database = Database()
    curves = {truth: regret_curves(database, truth) for truth in options.truths}
    rows = []
    for truth, by_method in curves.items():
        cucb, thompson = (by_method[method][-1] for method in METHODS)
        regrets = [f"{cucb:,.0f}", f"{thompson:,.0f}", f"{thompson / cucb:.2f}"]
        rows.append([truth, *regrets, *last_round_ms(database, truth)])
    print_table(["truth", *METHODS, "share", "next round ms", "COPY of trials ms", "influence_seeds ms"], rows)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
