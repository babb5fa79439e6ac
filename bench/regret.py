"""Cumulative regret of influence_explore from nothing, against influence_seeds on the true weights."""

import argparse
import json
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from matplotlib.figure import Figure

from common import Database, print_table
from networks import build_model

K = 10
ROUNDS = 200
WORLDS = 300
TRUTHS = [f"{graph}_{weights}_ic" for graph in ("nethept", "vk") for weights in ("wc", "trivalency")]
METHODS = ["cucb", "thompson"]


def play(database: Database, truth: str, method: str) -> list[float]:
    """The regret of each round. Spreads are measured in the same worlds, and not those that are played."""

    def spread(seeds: str) -> float:
        query = f"SELECT sum(probability) FROM influence_reach(%s, model => '{truth}', runs => {WORLDS}, random_seed => 1)"
        return float(database.value(query, [seeds]))

    build_model(database, truth)
    # The learner's model has the graph and no useful weight.
    edges = f"SELECT source, target, 0 AS weight FROM {truth.split('_')[0]}.edges"
    database.run("SELECT calt_define(%s, model => 'unweighted', replace => true)", [edges])
    database.run("DROP TABLE IF EXISTS trials; CREATE UNLOGGED TABLE trials OF influence_trial")
    best = spread(database.value(f"SELECT string_agg(node, ',') FROM influence_seeds({K}, model => '{truth}')"))
    regrets = []
    for number in range(1, ROUNDS + 1):
        explore = f"SELECT string_agg(node, ',') FROM influence_explore('trials', {K}, 'unweighted', '{method}')"
        start = time.perf_counter()
        seeds = database.value(explore)
        seconds = time.perf_counter() - start
        database.run(f"INSERT INTO trials SELECT * FROM influence_play(%s, {number}, model => '{truth}')", [seeds])
        regrets.append(best - spread(seeds))
    print(truth, method, best, seconds)  # TMP
    return regrets


def cumulative_regret(database: Database, truth: str, method: str, folder: Path) -> list[float]:
    kept = folder / f"{truth}_{method}.json"
    if not kept.exists():
        kept.write_text(json.dumps(play(database, truth, method)))
    return list(accumulate(json.loads(kept.read_text())))


def plot(curves: dict[str, dict[str, list[float]]], path: Path) -> None:
    figure = Figure(figsize=(2.6 * len(curves), 2.6), layout="constrained")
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
    with tempfile.TemporaryDirectory() as folder:
        parser.add_argument("--folder", type=Path, default=Path(folder), help="keeps finished curves between runs")
        options = parser.parse_args()
        database = Database()
        curves = {t: {m: cumulative_regret(database, t, m, options.folder) for m in METHODS} for t in options.truths}
    totals = [(truth, by_method["cucb"][-1], by_method["thompson"][-1]) for truth, by_method in curves.items()]
    print_table(["truth", *METHODS, "share"], ([t, f"{a:,.0f}", f"{b:,.0f}", f"{b / a:.2f}"] for t, a, b in totals))
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
