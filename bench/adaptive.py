"""Fifty adaptive seeds on nethept, one at a time, beside EPIC at epsilon = 0.5 and in the same worlds."""

import argparse
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

import numpy as np

from common import Database, print_table
from networks import build_model
from peers import run_program

K = 50
MODEL = "nethept_wc_ic"
EDGE = np.dtype([("source", "<u4"), ("target", "<u4"), ("weight", "<f8")])


def run_ours(database: Database, nodes: list[str], live: list[tuple[int, int]]) -> tuple[float, int]:
    """The seconds spent in SQL, and the spread."""
    targets = defaultdict(list)
    for source, target in live:
        targets[nodes[source]].append(nodes[target])
    seeded: list[str] = []
    active: set[str] = set()
    seconds = 0.0
    for _ in range(K):
        start = time.perf_counter()
        query = f"SELECT node FROM influence_next_seeds(%s, %s, model => '{MODEL}')"
        seeded.append(database.value(query, [",".join(seeded), ",".join(active)]))
        seconds += time.perf_counter() - start
        frontier = {seeded[-1]}
        while frontier:
            active |= frontier
            frontier = {target for node in frontier for target in targets[node]} - active
    return seconds, len(active)


def run_epic(program: Path, nodes: int, edges: bytes, live: list[tuple[int, int]]) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root) / "data" / "net"
        folder.mkdir(parents=True)
        (folder / "attribute.txt").write_text(f"n={nodes}\nm={len(edges) // EDGE.itemsize}\n")
        (folder / "graph_ic.inf").write_bytes(edges)
        (folder / "net_0").write_text("".join(f"{source} {target}\n" for source, target in live))
        arguments = f"-dataset data/net -model IC -epsilon 0.5 -k {K} -batch 1 -seedfile seeds -time 1"
        output, _ = run_program([str(program.resolve()), *arguments.split()], Path(root))
    results = dict(re.findall(r"Single(\w+) (\S+)", output))
    return float(results["Runtime"]), int(results["Spread"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("epic", type=Path)
    parser.add_argument("worlds", type=int, nargs="*", default=range(12))
    options = parser.parse_args()
    database = Database()
    build_model(database, MODEL)
    nodes = [row[0] for row in database.run(f"SELECT node FROM calt_nodes('{MODEL}')")]
    index = {node: place for place, node in enumerate(nodes)}
    rows = database.run(f"SELECT source, target, weight FROM calt_edges(model => '{MODEL}')")
    edges = np.array([(index[source], index[target], weight) for source, target, weight in rows], EDGE)
    results = []
    for world in options.worlds:
        live = edges[np.random.default_rng(world).random(len(edges)) < edges["weight"]][["source", "target"]].tolist()
        epic = run_epic(options.epic, len(nodes), edges.tobytes(), live)
        results.append((run_ours(Database(threads=2), nodes, live)[0], *run_ours(database, nodes, live), *epic))
    table = [*zip(options.worlds, results), ("mean", [mean(column) for column in zip(*results)])]
    header = ["world", "ours s, two threads", "ours s", "ours spread", "EPIC s", "EPIC spread"]
    print_table(header, ([world, *(round(cell, 2) for cell in cells)] for world, cells in table))


if __name__ == "__main__":
    main()
