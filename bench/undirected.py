"""influence_seeds beside programs made for undirected graphs under IC: k = 50, and each at its default 256 worlds.

They are InFuseR and HyperFuser (github.com/ggokturk/infuser) and PaC-IM (github.com/ucrparlay/Influence-Maximization).
A case is GRAPH:WEIGHT.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from common import Database, print_table
from networks import build_uniform_model
from peers import Export
from seeds import K, mean_spread, run_ours

CASES = [f"{graph}:{weight}" for graph in ("nethept", "vk") for weight in (0.01, 0.1)]


def compare(case: str, options: argparse.Namespace, folder: Path) -> Iterator[list[object]]:
    graph, weight = case.split(":")
    database, model = Database(threads=2), f"{graph}_undirected_{weight.replace('.', '_')}"
    build_uniform_model(database, model, graph, float(weight), "directed => false")
    export = Export(database, model, folder)
    repeats = range(options.repeats)
    runs = {
        "ours": run_ours(model, 1, options.repeats),
        "InFuseR": [export.infuser(options.infuser, "infuser", K) for _ in repeats],
        "HyperFuser": [export.infuser(options.infuser, "hyperfuser", K) for _ in repeats],
        "PaC-IM": [export.pacim(options.pacim, float(weight), K) for _ in repeats],
    }
    ms = {name: 1000 * median(run.seconds for run in each) for name, each in runs.items()}
    for name, each in runs.items():
        spread = mean_spread(database, model, each, 20 if graph == "power" else 2000)
        ratio = f"{ms[name] / ms['ours']:.1f}x"
        yield [graph, weight, name, f"{ms[name]:.0f}", ratio, f"{spread:.1f}", f"{each[-1].megabytes:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("infuser", type=Path)
    parser.add_argument("pacim", type=Path)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = (row for case in options.cases for row in compare(case, options, Path(folder)))
        print_table(["graph", "weight", "program", "ms", "times ours", "spread", "MB"], rows)


if __name__ == "__main__":
    main()
