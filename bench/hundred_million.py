"""On 100M edges and 5M nodes, with default settings: define, choose 50 seeds, and the spread of two ordinary nodes.

    bench/run hundred_million [TOLERANCE...]

Sources are skewed and targets uniform, so the weighted cascade is critical and a rare cascade is huge.
"""

import sys
import time

from common import Database, print_table

NODES = 5_000_000
EDGES = 100_000_000


def main() -> None:
    database = Database(threads=2)
    database.run("SELECT setseed(0.25)")
    database.run(
        f"CREATE UNLOGGED TABLE big AS"
        f" SELECT (floor({NODES} * random() ^ 2.5::float8)::bigint * 7919 % {NODES})::int AS source,"
        f" floor({NODES} * random())::int AS target FROM (SELECT generate_series(1, {EDGES})) rows"
    )
    spread = "round(spread) || ' ± ' || round(100 * sampling_error / spread) || '%'"
    calls = [
        ("edges", "calt_define('big', diffusion => 'ic', replace => true)"),
        ("round(max(spread))", "influence_seeds(50)"),
    ]
    # The first spread also builds the tables.
    for tolerance in ["0.5", *(sys.argv[1:] or ["0.01"])]:
        calls.append((spread, f"influence_spread('{{1234567,2345678}}', tolerance => {tolerance})"))
    rows = []
    for result, call in calls:
        start = time.perf_counter()
        value = database.value(f"SELECT {result} FROM {call}")
        rows.append([f"`{call}`", value, f"{time.perf_counter() - start:.1f}"])
    print_table(["call", "result", "s"], rows)


if __name__ == "__main__":
    main()
