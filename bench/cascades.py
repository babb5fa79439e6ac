"""Simulation beside CyNetDiff, from the 20 nodes of largest out-degree, in cascades a second on one thread."""

import argparse
import importlib
import sys
from array import array
from typing import Any

import numpy as np

from common import Database, best_seconds, print_table
from networks import build_model

RUNS = 2000
PEER_RUNS = 300


def peer_model(database: Database, model: str) -> tuple[Any, dict[str, int]]:
    models = importlib.import_module("cynetdiff.models")
    index = {row[0]: place for place, row in enumerate(database.run(f"SELECT node FROM calt_nodes('{model}')"))}
    rows = database.run(f"SELECT source, target, weight FROM calt_edges(model => '{model}')")
    sources, targets, weights = zip(*sorted((index[source], index[target], weight) for source, target, weight in rows))
    arrays = array("I", np.searchsorted(sources, range(len(index))).tolist()), array("I", targets)
    if model.endswith("ic"):
        return models.IndependentCascadeModel(*arrays, activation_probs=array("f", weights)), index
    return models.LinearThresholdModel(*arrays, influence=array("f", weights)), index


def compare(database: Database, model: str) -> list[object]:
    build_model(database, model)
    seeds = [row[0] for row in database.run(f"SELECT node FROM calt_nodes('{model}') ORDER BY -out_degree, 1 LIMIT 20")]
    peer, index = peer_model(database, model)
    peer.set_seeds([index[seed] for seed in seeds])
    sizes = []

    def run_peer() -> None:
        for _ in range(PEER_RUNS):
            peer.reset_model()
            peer.advance_until_completion()
            sizes.append(peer.get_num_activated_nodes())

    theirs = PEER_RUNS / best_seconds(run_peer)
    arguments = f"'{','.join(seeds)}', model => '{model}'"
    reach = f"SELECT sum(probability) FROM influence_reach({arguments}, runs => {RUNS})"
    counted = RUNS / database.seconds(reach)
    listed = PEER_RUNS / database.seconds(f"SELECT count(*) FROM influence_simulate({arguments}, runs => {PEER_RUNS})")
    return [
        model,
        f"{theirs:,.0f}",
        *(f"{speed:,.0f} ({speed / theirs:.1f}x)" for speed in (counted, listed)),
        f"{database.value(reach):.0f} / {np.mean(sizes):.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cynetdiff", help="the folder that holds the built package")
    sys.path.append(parser.parse_args().cynetdiff)
    database = Database()
    models = [f"{graph}_wc_{diffusion}" for graph in ("nethept", "vk") for diffusion in ("ic", "lt")]
    header = ["model", "CyNetDiff", "influence_reach", "influence_simulate", "spread, ours / peer"]
    print_table(header, (compare(database, model) for model in models))


if __name__ == "__main__":
    main()
