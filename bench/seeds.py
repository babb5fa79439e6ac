"""influence_seeds beside OPIM-C and SUBSIM: k = 50, epsilon = 0.01, medians of a few runs."""

import argparse
import re
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from common import Database, print_table
from networks import build_model
from peers import Export, PeerRun

K = 50
CASES = [f"{graph}_wc_{diffusion}" for graph in ("nethept", "vk", "power") for diffusion in ("ic", "lt")] + [
    f"{graph}_{diffusion}"
    for graph in ("nethept_trivalency", "vk_trivalency", "lastfm_trained", "hepth_trained")
    for diffusion in ("ic", "lt")
]


def private_peak_megabytes(database: Database) -> float:
    """The backend's peak resident memory, less the shared buffers and programs that it has touched."""
    status = database.value("SELECT pg_read_file('/proc/self/status')")
    kilobytes = {name: int(size) for name, size in re.findall(r"(\w+):\s+(\d+) kB", status)}
    return (kilobytes["VmHWM"] - kilobytes["RssShmem"] - kilobytes["RssFile"]) / 1024


def run_ours(model: str, threads: int, repeats: int, within: str | None = None) -> list[PeerRun]:
    database = Database(threads)
    query = "SELECT node FROM influence_seeds(%s, model => %s, tolerance => 0.05, within => %s, random_seed => %s)"
    runs = []
    for seed in range(repeats + 1):
        start = time.perf_counter()
        rows = database.run(query, [K, model, within, seed])
        runs.append(PeerRun(time.perf_counter() - start, private_peak_megabytes(database), [row[0] for row in rows]))
    return runs[1:]


def mean_spread(database: Database, model: str, runs: list[PeerRun], worlds: int, within: str | None = None) -> float:
    """In the same worlds for every choice, which none of them has seen."""
    query = "SELECT sum(probability) FROM influence_reach(%s::text[], model => %s, runs => %s, within => %s)"
    return mean(float(database.value(query, [run.seeds, model, worlds, within])) for run in runs)


def compare(model: str, options: argparse.Namespace) -> list[object]:
    database = Database(threads=2)
    build_model(database, model)
    export = Export(database, model, options.folder)
    diffusion = model[-2:]
    runs = {"OPIM-C": [export.opim(options.opim, diffusion, K) for _ in range(options.repeats)]}
    if diffusion == "ic":
        runs["SUBSIM"] = [export.subsim(options.subsim, K) for _ in range(options.repeats)]
    runs["ours"] = run_ours(model, 1, options.repeats)
    runs["two"] = run_ours(model, 2, options.repeats)
    ms = {name: 1000 * median(run.seconds for run in each) for name, each in runs.items()}
    peer = min((name for name in runs if name.isupper()), key=lambda name: ms[name])
    worlds = 20 if model.startswith("power") else 4000
    spread, peer_spread = (mean_spread(database, model, runs[name], worlds) for name in ("ours", peer))
    return [
        model,
        *(f"{ms[name]:.1f}" if name in ms else "" for name in ("OPIM-C", "SUBSIM", "ours")),
        f"{ms[peer] / ms['ours']:.1f}x",
        f"{ms['ours'] / ms['two']:.2f}x",
        f"{spread:.1f} / {peer_spread:.1f}",
        f"{runs['ours'][-1].megabytes:.0f} / {median(run.megabytes for run in runs[peer]):.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opim", type=Path)
    parser.add_argument("subsim", type=Path)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--repeats", type=int, default=7)
    with tempfile.TemporaryDirectory() as folder:
        parser.add_argument("--folder", type=Path, default=Path(folder), help="keeps the peers' files between runs")
        options = parser.parse_args()
        header = ["model", "OPIM-C ms", "SUBSIM ms", "ours ms", "speed-up", "two threads"]
        print_table(header + ["spread, ours / peer", "MB, ours / peer"], (compare(c, options) for c in options.cases))


if __name__ == "__main__":
    main()
