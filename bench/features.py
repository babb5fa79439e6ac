"""imfs_select beside the plain CA-SIMPATH baseline: bench/run features BASELINE_BINARY

The baseline is called as BASELINE DATA_DIR SEED_SET ALPHA K ETA and prints `# cpu_seconds S`.
"""

import subprocess
import sys
import time
from collections.abc import Iterator

from common import Database, data_folder, print_table

ALPHA = {"gnutella": 0.2, "vk": 0.2, "citation": 0.19}

# data set, seed set, k, eta, the baseline's eta, the target ratio
WORKLOADS: list[tuple[str, str, int, float | None, float, int]] = [
    ("gnutella", "paper", 50, 1e-5, 1e-5, 15),
    ("gnutella", "top", 20, 3e-4, 3e-4, 10),
    ("vk", "top", 50, 1e-4, 1e-4, 200),
    ("citation", "top", 10, 1e-3, 1e-3, 20),
    ("citation", "top", 50, None, 0.05, 2),
]


def baseline_seconds(data_set: str, seed_set: str, k: int, eta: float) -> float:
    command = [sys.argv[1], str(data_folder() / data_set), seed_set, str(ALPHA[data_set]), str(k), str(eta)]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1])


def select(data_set: str, seed_set: str, k: int, eta: float | None = None, diffusion: str = "lt") -> str:
    return (
        f"SELECT spread FROM imfs_select((SELECT array_agg(node) FROM {data_set}.seeds WHERE seed_set = '{seed_set}'),"
        f" {k}, {eta or 'NULL'}, '{data_set}.{diffusion}') ORDER BY rank DESC LIMIT 1"
    )


def beside_the_baseline(one: Database, two: Database) -> Iterator[list[object]]:
    for data_set, seed_set, k, eta, baseline_eta, target in WORKLOADS:
        sql = select(data_set, seed_set, k, eta)
        ours, threaded = one.seconds(sql, 5), two.seconds(sql, 5)
        theirs = baseline_seconds(data_set, seed_set, k, baseline_eta)
        yield [f"{data_set}, {seed_set}, k = {k}, eta = {eta}", f"{one.value(sql):.1f}", f"{theirs:.2f}",
               f"{ours:.3f}", f"{theirs / ours:.1f}x", f"{target}x", f"{ours / threaded:.2f}x"]


def ic_beside_lt(one: Database) -> Iterator[list[object]]:
    for data_set in ALPHA:
        lt, ic = (one.seconds(select(data_set, "top", 50, None, diffusion)) for diffusion in ("lt", "ic"))
        yield [f"{data_set}, top, k = 50", f"{lt:.3f}", f"{ic:.3f}", f"{ic / lt:.1f}x"]


def ic_beside_greedy(database: Database) -> Iterator[list[object]]:
    seeds = "(SELECT array_agg(node) FROM vk.seeds WHERE seed_set = 'top')"
    for method in ("auto", "monte_carlo"):
        start = time.perf_counter()
        picks = database.value(f"SELECT array_agg(feature) FROM imfs_select({seeds}, 50, NULL, 'vk.ic', '{method}')")
        seconds = time.perf_counter() - start
        sql = f"SELECT spread, sampling_error FROM influence_spread({seeds}, %s, 'vk.ic', tolerance => 0.001)"
        spread, error = database.run(sql, [picks])[0]
        yield [method, f"{seconds:.2f}", f"{spread:.2f} ± {error:.2f}"]


def main() -> None:
    one, two = Database(1), Database(2)
    for data_set, alpha in ALPHA.items():
        one.load(data_set)
        for diffusion in ("lt", "ic"):
            one.run(
                f"SELECT calt_define('{data_set}.edges', '{data_set}.node_features', '{data_set}.{diffusion}',"
                f" 'scaled_weighted_cascade', '{diffusion}', alpha => {alpha})"
            )
    header = ["workload", "spread", "baseline s", "imfs_select s", "speed-up", "target", "two threads"]
    print_table(header, beside_the_baseline(one, two))
    print()
    print_table(["workload", "LT s", "IC s", "IC / LT"], ic_beside_lt(one))
    print()
    print_table(["vk, top, k = 50, IC", "s", "spread"], ic_beside_greedy(one))


if __name__ == "__main__":
    main()
