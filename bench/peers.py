"""Runs the research programs that choose seeds, on a model's edges, in the file formats that they read."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from common import Database


@dataclass
class PeerRun:
    seconds: float  # as the program reports it, without loading the graph
    megabytes: float
    seeds: list[str]


def run_program(command: list[str], folder: Path) -> tuple[str, float]:
    """The output and the peak resident megabytes."""
    done = subprocess.run(["time", "--format=%M", *command], cwd=folder, capture_output=True, text=True, check=False)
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
                " JOIN dense s ON s.node = source JOIN dense t ON t.node = target) TO STDOUT",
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
        return PeerRun(float(seconds[1]), megabytes, [self.nodes[int(seed)] for seed in seeds])

    def opim(self, program: Path, diffusion: str, k: int) -> PeerRun:
        formatting = ["-func=0", "-mode=w" if self.weighted else "-mode=g"]
        choosing = ["-func=1", "-alg=opim-c", "-mode=2", "-eps=0.01", f"-seedsize={k}", f"-model={diffusion.upper()}"]
        return self.choose(program, "opim", formatting, choosing + ["-pdist=load" if self.weighted else "-pdist=WC"])

    def subsim(self, program: Path, k: int) -> PeerRun:
        formatting = ["-func=format", "-pdist=weights" if self.weighted else "-pdist=wc"]
        return self.choose(program, "subsim", formatting, ["-func=im", "-eps=0.01", f"-seedsize={k}"])
