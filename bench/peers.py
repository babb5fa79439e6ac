"""Runs the research programs that choose seeds, on a model's edges, in the file formats that they read."""

import os
import re
import subprocess
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from common import Database


@dataclass
class PeerRun:
    seconds: float  # as the program reports it, without loading the graph
    megabytes: float
    seeds: list[str]


def run_program(command: list[str], folder: Path) -> tuple[str, float]:
    """The output and the peak resident megabytes, on one thread."""
    timed = ["time", "--format=%M", "env", "OMP_NUM_THREADS=1", "PARLAY_NUM_THREADS=1", *command]
    done = subprocess.run(timed, cwd=folder, capture_output=True, text=True, check=False)
    return done.stdout, int(done.stderr.split()[-1]) / 1024


class Export:
    """A model's edges with dense ids, as the text file `graph` in a folder of its own."""

    def __init__(self, database: Database, model: str, folder: Path) -> None:
        self.folder = folder / model
        self.nodes = [row[0] for row in database.run(f"SELECT node FROM calt_nodes('{model}')")]
        method, edges = database.run(f"SELECT method, edges FROM calt_info('{model}')")[0]
        self.weighted = method != "weighted_cascade"
        if self.folder.exists():
            return
        self.folder.mkdir(parents=True)
        with open(self.folder / "graph", "w") as file, database.connection.cursor() as cursor:
            file.write(f"{len(self.nodes)} {edges}\n")
            cursor.copy_expert(
                f"COPY (WITH dense AS (SELECT node, ordinality - 1 AS id FROM calt_nodes('{model}') WITH ORDINALITY)"
                f" SELECT s.id, t.id {', weight' if self.weighted else ''} FROM calt_edges(model => '{model}')"
                " JOIN dense s ON s.node = source JOIN dense t ON t.node = target ORDER BY 1, 2) TO STDOUT",
                file,
            )

    def choose(self, program: Path, name: str, formatting: list[str], choosing: list[str]) -> PeerRun:
        folder = self.folder / name
        command = [str(program.resolve()), "-dir=.", "-gname=graph"]
        if not folder.exists():
            folder.mkdir()
            (folder / "graph").symlink_to("../graph")
            run_program(command + formatting, folder)
        output, megabytes = run_program(command + choosing, folder)
        seconds = re.search(r"Influence via R2: \S+ time: (\S+)", output)
        assert seconds, output
        seeds = max((folder / "result" / "seed").iterdir(), key=os.path.getmtime).read_text().split()
        return self.run_of(seconds[1], megabytes, seeds)

    def run_of(self, seconds: str, megabytes: float, dense_seeds: list[str]) -> PeerRun:
        return PeerRun(float(seconds), megabytes, [self.nodes[int(seed)] for seed in dense_seeds])

    def edges(self) -> Iterator[tuple[int, int]]:
        with open(self.folder / "graph") as file:
            next(file)
            for line in file:
                source, target = line.split()[:2]
                yield int(source), int(target)

    def opim(self, program: Path, diffusion: str, k: int) -> PeerRun:
        formatting = ["-func=0", "-mode=w" if self.weighted else "-mode=g"]
        choosing = ["-func=1", "-alg=opim-c", "-mode=2", "-eps=0.01", f"-seedsize={k}", f"-model={diffusion.upper()}"]
        return self.choose(program, "opim", formatting, choosing + ["-pdist=load" if self.weighted else "-pdist=WC"])

    def subsim(self, program: Path, k: int) -> PeerRun:
        formatting = ["-func=format", "-pdist=weights" if self.weighted else "-pdist=wc"]
        return self.choose(program, "subsim", formatting, ["-func=im", "-eps=0.01", f"-seedsize={k}"])

    def infuser(self, program: Path, method: str, k: int) -> PeerRun:
        """Each line of its output is a seed, a spread and the seconds so far."""
        output, megabytes = run_program([str(program.resolve()), "-M", method, "-K", str(k), "graph"], self.folder)
        lines = [line.split() for line in output.splitlines()]
        assert len(lines) == k, output
        return self.run_of(lines[-1][2], megabytes, [line[0] for line in lines])

    def pacim(self, program: Path, weight: float, k: int) -> PeerRun:
        """It reads three sizes, the offsets and the targets, and knows a symmetric graph by its name."""
        degrees, targets = [0] * len(self.nodes), array("I")
        for source, target in self.edges():
            degrees[source] += 1
            targets.append(target)
        sizes = [len(degrees), len(targets), 8 * (len(degrees) + 4) + 4 * len(targets)]
        header = array("Q", [*sizes, *accumulate(degrees, initial=0)])
        (self.folder / "graph_sym.bin").write_bytes(header.tobytes() + targets.tobytes())
        command = [str(program.resolve()), "graph_sym.bin", "-k", str(k), "-UIC", str(weight), "-t", "1"]
        output, megabytes = run_program(command, self.folder)
        result = re.search(r"average total time: (\S+)\nseeds: (.*)", output)
        assert result, output
        return self.run_of(result[1], megabytes, result[2].split())

    def continest(self, program: Path, deadline: float, k: int, samples: int) -> PeerRun:
        """Every edge is live, after a Weibull delay of shape 1 and scale 1: an exponential one of mean 1."""
        with open(self.folder / "network", "w") as file:
            file.writelines(f"{node},{node}\n" for node in range(len(self.nodes)))
            file.write("\n")
            file.writelines(f"{source},{target},1,1\n" for source, target in self.edges())
        arguments = [program.resolve(), "network", len(self.nodes), deadline, k, samples]
        output, megabytes = run_program([str(argument) for argument in arguments], self.folder)
        seconds, *seeds = output.split()
        return self.run_of(seconds, megabytes, seeds)
