"""influence_block beside SandIMIN-, SandIMIN, GreedyReplace and AdvancedGreedy, in CPU time on one thread.

INFLUENCE_SANDIMIN, INFLUENCE_GREEDY_REPLACE and INFLUENCE_ADVANCED_GREEDY name the peers' programs.
docs/benchmarks/blocking.md says what they must read and print.
"""

import argparse
import ctypes
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

import numpy
from common import Database, print_table
from networks import build_model
from peers import Export

SOURCES = 10
CAP_GIGABYTES = 4
PEERS = {
    "SandIMIN-": "INFLUENCE_SANDIMIN",
    "SandIMIN": "INFLUENCE_SANDIMIN",
    "GreedyReplace": "INFLUENCE_GREEDY_REPLACE",
    "AdvancedGreedy": "INFLUENCE_ADVANCED_GREEDY",
}
JUDGING_SEED = 1_000_003  # no run of ours chooses with it


class Capped(Exception):
    """A peer ran out of its CPU time or its memory."""


@dataclass
class Choice:
    cpu_seconds: float
    picks: list[str]


class Outbreak:
    """A graph under the weighted cascade and IC, whose sources are its largest out-degrees."""

    def __init__(self, graph: str, folder: Path) -> None:
        self.database = Database(threads=1)
        self.model = f"{graph}_wc_ic"
        build_model(self.database, self.model)
        self.export = Export(self.database, self.model, folder)
        rows = self.database.run(
            f"SELECT source FROM calt_edges(model => '{self.model}')"
            f" GROUP BY source ORDER BY count(*) DESC, source::int LIMIT {SOURCES}"
        )
        self.sources = [row[0] for row in rows]
        self.source_ids = " ".join(str(self.export.nodes.index(source)) for source in self.sources)
        self.peer_folder = self.export.folder / "data"
        if not self.peer_folder.exists():
            self.write_peer_files()

    def write_peer_files(self) -> None:
        self.peer_folder.mkdir()
        (self.peer_folder / "graph").symlink_to("../graph")
        sources, targets = numpy.loadtxt(self.peer_folder / "graph", dtype=numpy.int32, skiprows=1, unpack=True)
        weights = 1 / numpy.bincount(targets)[targets]
        numpy.rec.fromarrays([sources, targets, weights]).tofile(self.peer_folder / "graph_ic.inf")
        (self.peer_folder / "attribute.txt").write_text(f"n={len(self.export.nodes)}\nm={len(weights)}\n")
        (self.peer_folder / f"rumorSet_{SOURCES}.txt").write_text(self.source_ids)

    def run_peer(self, peer: str, k: int, cap_seconds: int) -> Choice:
        # The peers' depth-first searches recurse, so they get all the stack they want.
        limits = [f"--cpu={cap_seconds}:", f"--as={CAP_GIGABYTES << 30}", "--stack=unlimited", "--core=0"]
        command = ["prlimit", *limits, os.path.abspath(os.environ[PEERS[peer]])]
        answers = ""
        if peer.startswith("SandIMIN"):
            command += f"-dataset . -k {k} -rumorNum {SOURCES} -algo {peer} -epsilon 0.2 -gamma 0.1 -beta 0.1".split()
        else:
            answers = f"graph 0 1 {SOURCES} {k} {self.source_ids}"  # 0 is IC, and 1 the weighted cascade
        done = subprocess.run(command, cwd=self.peer_folder, input=answers, capture_output=True, text=True, check=False)
        if done.returncode == -signal.SIGXCPU:
            raise Capped(f"over {cap_seconds} s")
        if "bad_alloc" in done.stderr:
            raise Capped(f"over {CAP_GIGABYTES} GB")
        report = re.search(r"cpu_seconds (\S+)\npicks(.*)", done.stdout)
        assert report, done
        return Choice(float(report[1]), [self.export.nodes[int(pick)] for pick in report[2].split()])

    def run_ours(self, k: int, seed: int) -> Choice:
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.database.value("SELECT pg_backend_pid()"), ctypes.byref(clock))
        start = time.clock_gettime(clock.value)
        rows = self.database.run(
            f"SELECT node FROM influence_block(%s::text[], {k}, model => '{self.model}', random_seed => {seed})",
            [self.sources],
        )
        return Choice(time.clock_gettime(clock.value) - start, [row[0] for row in rows])

    def spread_left(self, picks: list[str]) -> float:
        query = (
            f"SELECT spread FROM influence_spread(%s::text[], model => '{self.model}', removed => %s::text[],"
            f" tolerance => 0.002, random_seed => {JUDGING_SEED})"
        )
        return float(self.database.value(query, [self.sources, picks]))

    def summarise(self, choices: list[Choice]) -> list[str]:
        seconds = median(choice.cpu_seconds for choice in choices)
        return [f"{seconds:.3f}", f"{mean(self.spread_left(choice.picks) for choice in choices):.1f}"]


def compare(graph: str, peers: list[str], options: argparse.Namespace) -> Iterator[list[object]]:
    outbreak = Outbreak(graph, options.folder)
    yield [graph, 0, "", "", f"{outbreak.spread_left([]):.1f}"]
    outbreak.run_ours(1, 0)  # loads the model, as the peers load theirs before their clocks start
    for k in options.k:
        yield [graph, k, "ours", *outbreak.summarise([outbreak.run_ours(k, seed) for seed in range(options.repeats)])]
        for peer in peers:
            try:
                choices = [outbreak.run_peer(peer, k, options.cap) for _ in range(options.repeats)]
                yield [graph, k, peer, *outbreak.summarise(choices)]
            except Capped as cap:
                yield [graph, k, peer, cap, ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="*", default=["nethept", "vk", "power"])
    parser.add_argument("--k", nargs="+", type=int, default=[10, 50])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--cap", type=int, default=90, help="CPU seconds for one run of a peer, with its loading")
    with tempfile.TemporaryDirectory() as folder:
        parser.add_argument("--folder", type=Path, default=Path(folder), help="keeps the peers' files between runs")
        options = parser.parse_args()
        peers = []
        for peer in options.peers:
            if os.path.isfile(os.environ.get(PEERS[peer], "")):
                peers.append(peer)
            else:
                print(f"skipped {peer}: {PEERS[peer]} does not name its program")
        rows = (row for graph in options.graphs for row in compare(graph, peers, options))
        print_table(["graph", "k", "method", "CPU s", "spread left"], rows)


if __name__ == "__main__":
    main()
