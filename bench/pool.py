"""A pool of connections on a model of 10 million edges, with the shared copy and without.

Usage: bench/run pool
"""

import re
import time
from collections.abc import Iterator
from pathlib import Path

from common import Database, print_table
from training import generate_log

QUESTIONS = {
    "a small spread": "influence_spread(ARRAY(SELECT target FROM edges LIMIT 2), '0', tolerance => 0.1)",
    "next adopters": "influence_next_adopters('live', 100, NULL)",
    "a hub's spread": "influence_spread(0, '0')",
    "50 seeds": "influence_seeds(50, '0')",
}


def connect(shares: bool) -> Database:
    db = Database()
    if not shares:
        db.run("SET pg_influence.shared_limit = 0")
    return db


def megabytes(db: Database) -> float:
    """The proportional set size, without the server's buffers."""
    sizes = Path(f"/proc/{db.value('SELECT pg_backend_pid()')}/smaps_rollup").read_text()
    return sum(int(size) for size in re.findall(r"Pss_(?:Anon|File): +(\d+)", sizes)) / 1024


def first_call(db: Database, query: str) -> float:
    start = time.perf_counter()
    db.run(query)
    return time.perf_counter() - start


def rows() -> Iterator[list[object]]:
    for name, call in QUESTIONS.items():
        query = f"SELECT count(*) FROM {call}"
        for shares in False, True:
            # A question's own tables are shared once it has come twice.
            connect(shares).run(query)
            pool = [connect(shares)]
            pool[0].run(query)
            one = megabytes(pool[0])
            pool += [connect(shares) for _ in range(9)]
            firsts = sorted(first_call(db, query) for db in pool[1:])
            ten = sum(map(megabytes, pool))
            times = [f"{1000 * seconds:.1f}" for seconds in (firsts[4], pool[0].seconds(query))]
            yield [name, "shared" if shares else "own", *times, f"{one:.0f}", f"{ten:.0f}", f"{ten / one:.1f}"]
            for db in pool:
                db.connection.close()


if __name__ == "__main__":
    setup = connect(False)
    setup.generate_power_law("edges", 1_000_000, 10_000_000)
    generate_log(setup, 1_000_000, 10_000_000)
    setup.run("SELECT calt_train('actions'); CREATE TABLE live AS SELECT * FROM actions WHERE item = 0")
    setup.connection.close()
    header = ["question", "copy", "first call ms", "warm ms", "one connection MB", "ten MB", "ratio"]
    print_table(header, rows())
