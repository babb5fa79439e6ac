"""influence_seeds with a deadline beside ConTinEst: k = 50, every edge live, and exponential delays of mean 1 hour.

ConTinEst is a library (github.com/dunan/MultiVariatePointProcess). The program around it is called as
PROGRAM NETWORK NODES DEADLINE K SAMPLES. It loads the network both ways, times GetLeastElementLists and Optimize with
five labels, and prints the seconds and then the seeds. A case is GRAPH:DEADLINE, in hours.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from common import Database, print_table
from networks import build_uniform_model
from peers import Export
from seeds import K, mean_spread, run_ours

CASES = ["lastfm:0.02", "lastfm:0.1", "nethept:0.1"]
WORLDS = 2000


def compare(case: str, options: argparse.Namespace, folder: Path) -> list[object]:
    graph, hours = case.split(":")
    database, model, within = Database(threads=2), f"{graph}_timed", f"{hours} hours"
    build_uniform_model(database, model, graph, 1, "delay => '1 hour'")
    theirs = Export(database, model, folder).continest(options.continest, float(hours), K, options.samples)
    ours = run_ours(model, 1, 5, within)
    seconds = median(run.seconds for run in ours)
    spreads = (mean_spread(database, model, runs, WORLDS, within) for runs in (ours, [theirs]))
    return [
        graph,
        hours,
        f"{theirs.seconds:.1f}",
        f"{seconds:.3f}",
        f"{theirs.seconds / seconds:.0f}x",
        " / ".join(f"{spread:.1f}" for spread in spreads),
        f"{ours[-1].megabytes:.0f} / {theirs.megabytes:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("continest", type=Path)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--samples", type=int, default=100, help="of the delays; its own example takes 5,000")
    options = parser.parse_args()
    header = ["graph", "deadline", "ConTinEst s", "ours s", "speed-up", "spread, ours / peer", "MB, ours / peer"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, (compare(case, options, Path(folder)) for case in options.cases))


if __name__ == "__main__":
    main()
