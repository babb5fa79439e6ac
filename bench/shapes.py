"""influence_seeds with default arguments on hard shapes of network, on a new connection with one thread."""

import sys
import time

from common import Database, print_table
from networks import exists, load_graph
from seeds import private_peak_megabytes

UNIFORM = (
    "SELECT abs(hashint8(2 * i) % 1000000) AS source, abs(hashint8(2 * i + 1) % 1000000) AS target{}"
    " FROM generate_series(1, 10000000::bigint) i"
)
# Each is IC, and weighted cascade where it has no weight.
SHAPES = {
    "chain": "SELECT i AS source, i + 1 AS target FROM generate_series(1, 999999) i",
    "star": "SELECT 0 AS source, i AS target, 0.3 AS weight FROM generate_series(1, 999999) i",
    "clique": "SELECT source, target, 0.1 AS weight FROM generate_series(1, 2000) source,"
    " generate_series(1, 2000) target",
    "dying": UNIFORM.format(", 0.001::float8 AS weight"),
    "critical": UNIFORM.format(""),
    "half": UNIFORM.format(", 0.14::float8 AS weight"),
    "hubs": "SELECT *, 0.1::float8 ^ (1 + (source + target) % 3) AS weight FROM power.edges",
    "many": "TABLE power.edges",
}


def measure(shape: str) -> list[object]:
    database = Database(threads=2)
    if "power" in SHAPES[shape]:
        load_graph(database, "power")
    if not exists(database, f"{shape}_ic"):
        database.run(f"SELECT calt_define(%s, model => '{shape}_ic', diffusion => 'ic')", [SHAPES[shape]])
    database = Database()
    k = 10000 if shape == "many" else 50
    start = time.perf_counter()
    spread, error, guarantee = database.run(f"SELECT * FROM influence_seeds({k}, model => '{shape}_ic')")[-1][3:]
    cells = [f"{time.perf_counter() - start:.1f}", f"{private_peak_megabytes(database):.0f}"]
    return [shape, k, *cells, f"{spread:,.1f} ± {error:,.1f}", f"{guarantee:.2f}"]


if __name__ == "__main__":
    print_table(["shape", "k", "s", "MB", "spread", "guarantee"], map(measure, sys.argv[1:] or SHAPES))
