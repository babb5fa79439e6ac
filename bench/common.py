"""What the benchmarks share: a connection, data sets, timing and tables.

Run a benchmark against a throw-away server with `bench/run NAME`. INFLUENCE_DATA names the folder of real data sets.
"""

import gzip
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import psycopg2

Row = tuple[Any, ...]

COLUMN_TYPES = {
    "source": "int",
    "target": "int",
    "node": "int",
    "item": "int",
    "weight": "float8",
    "acted_at": "timestamptz",
    "held_out": "boolean",
}


def data_folder() -> Path:
    folder = os.environ.get("INFLUENCE_DATA")
    if not folder:
        print("skipped: INFLUENCE_DATA does not name the folder of real data sets")
        sys.exit(0)
    return Path(folder)


class Database:
    def __init__(self, threads: int = 1) -> None:
        self.connection = psycopg2.connect("")
        self.connection.autocommit = True
        self.run(f"SET pg_influence.threads = {threads}")

    def run(self, sql: str, parameters: Sequence[object] | None = None) -> list[Row]:
        with self.connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall()) if cursor.description else []

    def value(self, sql: str, parameters: Sequence[object] | None = None) -> Any:
        return self.run(sql, parameters)[0][0]

    def load(self, data_set: str) -> None:
        """Loads each file of a data set as a table, in a schema named after the set."""
        self.run(f"CREATE SCHEMA {data_set}")
        for path in sorted((data_folder() / data_set).glob("*.csv.gz")):
            table = f"{data_set}.{path.name.split('.')[0]}"
            with gzip.open(path, "rt") as rows, self.connection.cursor() as cursor:
                names = rows.readline().strip().split(",")
                self.run(f"CREATE TABLE {table} ({', '.join(n + ' ' + COLUMN_TYPES.get(n, 'text') for n in names)})")
                cursor.copy_expert(f"COPY {table} FROM STDIN CSV", rows)
            self.run(f"VACUUM ANALYZE {table}")

    def generate_power_law(self, table: str, nodes: int, edges: int) -> None:
        """A Chung-Lu graph with exponent 2.3 on both ends. A few rows are repeats or self-loops."""
        draw = f"floor((1 + random() * (({nodes} + 1) ^ (0.3 / 1.3)::float8 - 1)) ^ (1.3 / 0.3)::float8 - 1)::bigint"
        self.run("SELECT setseed(0.5)")
        self.run(
            f"CREATE UNLOGGED TABLE {table} AS SELECT ({draw} * 7919 % {nodes})::int AS source,"
            f" ({draw} * 7919 % {nodes})::int AS target FROM generate_series(1, {edges})"
        )
        self.run(f"VACUUM ANALYZE {table}")

    def seconds(self, sql: str, repeats: int = 3) -> float:
        return best_seconds(lambda: self.run(sql), repeats)


def best_seconds(action: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of a few runs, which is the one that a noisy machine disturbs least."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is known."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
