"""Training: accuracy, speed beside plain SQL, scale and shards.

Usage: bench/run training [accuracy | later | speed | scale | hubs | shards] ...
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from common import Database, print_table

LOGS = ("lastfm", "hepth")
TRAINING = "SELECT * FROM actions WHERE NOT held_out"
HELD_OUT = "SELECT * FROM actions WHERE held_out"
CACA = "method => 'caca', holdout => 0"
Rows = Iterator[list[object]]


def use(db: Database, log: str) -> None:
    if not db.value("SELECT to_regnamespace(%s)", [log]):
        db.load(log)
    db.run(f"SET search_path = {log}, public")


def train(options: str = "", columns: str = "1", actions: str = "actions") -> str:
    return f"SELECT {columns} FROM calt_train('{actions}', replace => true{options and ', '}{options})"


def accuracy(db: Database) -> None:
    learners = [(method, diffusion, "") for method in ("caca", "pooled") for diffusion in ("lt", "ic")]
    learners.append(("pooled", "lt", ", item_features => NULL"))

    def scores() -> Rows:
        for method, diffusion, blind in learners:
            row: list[object] = [f"{method}, {diffusion.upper()}{blind and ', content-blind'}"]
            for log in LOGS:
                use(db, log)
                db.run(train(f"method => '{method}', diffusion => '{diffusion}', holdout => 0{blind}", "1", TRAINING))
                auc, ratio = db.run(f"SELECT auc, predicted_adoptions / adoptions FROM calt_evaluate('{HELD_OUT}')")[0]
                row += [f"{auc:.4f}", f"{ratio:.2f}"]
            yield row

    def cascades() -> Rows:
        for log in LOGS:
            use(db, log)
            db.run(train("holdout => 0", "1", TRAINING))
            figures = db.run(
                "SELECT avg(actual - seeds), avg(predicted - seeds), avg(abs(predicted - actual)),"
                f" corr(predicted - seeds, actual - seeds) FROM calt_backtest('{HELD_OUT}')"
            )[0]
            yield [log, *(f"{figure:.2f}" for figure in figures)]

    print_table(["learner", *(f"{log} {name}" for log in LOGS for name in ("AUC", "predicted / actual"))], scores())
    print_table(["log", "mean beyond the seeds", "predicted", "mean absolute error", "correlation"], cascades())


def later(db: Database) -> None:
    """Training's own check on the latest fifth of each log."""
    columns = "influenced_share, auc, auc_baseline, predicted_adoptions / nullif(held_out_adoptions, 0)"

    def rows() -> Rows:
        for log in (*LOGS, "douban", "christianity", "pheme", "twitter15", "twitter2010", "memetracker"):
            use(db, log)
            missing = [t for t in ("edges", "item_features") if not db.value(f"SELECT to_regclass('{log}.{t}')")]
            figures = db.run(train(", ".join(f"{name} => NULL" for name in missing), columns))[0]
            yield [log, *("" if figure is None else f"{figure:.3f}" for figure in figures)]

    print_table(["log", "influenced share", "AUC", "best simple rule", "predicted / actual"], rows())


def speed(db: Database) -> None:
    def rows() -> Rows:
        for log in LOGS:
            use(db, log)
            caca = db.seconds(train(CACA), 5)
            db.run("CREATE TABLE interests AS SELECT node::int, feature FROM calt_node_features(); ANALYZE interests")
            db.run(Path("tests/sql/support/caca.psql").read_text())
            pooled = db.seconds(train("holdout => 0"), 2)
            default = db.seconds(train(), 2)
            db.run("SET work_mem = '1GB'; SET jit = off; SET max_parallel_workers_per_gather = 0")
            sql = db.seconds("SELECT sum(base), sum(boost) FROM caca_in_sql", 2)
            times = [f"{1000 * seconds:.0f}" for seconds in (sql, caca, pooled, default)]
            yield [log, *times, f"{sql / caca:.1f}", f"{pooled / caca:.1f}"]

    print_table(["log", "SQL ms", "CACA ms", "pooled ms", "defaults ms", "SQL / CACA", "pooled / CACA"], rows())


def generate_log(db: Database, nodes: int, actions: int) -> None:
    """Items of about 100 actions, of which a fifth follow an action of an in-neighbour."""
    items = actions // 100
    db.run(
        "DROP TABLE IF EXISTS actions, item_features; CREATE UNLOGGED TABLE actions AS"
        f" WITH picked AS (SELECT *, floor(random() * {items})::int AS item, random() * 1e6 AS at FROM edges"
        f"   LIMIT {actions // 5})"
        " SELECT source AS node, item, at AS acted_at FROM picked UNION ALL SELECT target, item, at + 60 FROM picked"
        f" UNION ALL SELECT floor(random() * {nodes})::int, floor(random() * {items})::int, random() * 1e6"
        f"   FROM generate_series(1, {actions * 3 // 5});"
        " CREATE UNLOGGED TABLE item_features AS SELECT item, floor(200 * random() ^ 2)::int AS feature"
        f"   FROM generate_series(0, {items}) item, generate_series(1, 3)"
    )
    db.run("VACUUM ANALYZE actions, item_features")


def time_methods(db: Database, name: str) -> list[object]:
    """The peak is the backend's resident memory, less what it shares with the server."""
    seconds = [f"{db.seconds(train(options), 1):.1f}" for options in (CACA, "holdout => 0", "")]
    status = Path(f"/proc/{db.value('SELECT pg_backend_pid()')}/status").read_text().splitlines()
    kilobytes = {line.split(":")[0]: int(line.split()[1]) for line in status if line.endswith("kB")}
    peak = (kilobytes["VmHWM"] - kilobytes["RssShmem"]) // 1024
    return [name, f"{db.value('SELECT adoptions FROM calt_info()'):,}", *seconds, peak]


SCALE_HEADER = ["log", "adoptions", "CACA s", "pooled s", "defaults s", "peak MB"]


def scale(db: Database) -> None:
    def rows() -> Rows:
        for edges in (1_000_000, 10_000_000):
            db.run("DROP TABLE IF EXISTS edges")
            db.generate_power_law("edges", edges // 10, edges)
            generate_log(db, edges // 10, edges)
            yield time_methods(Database(), f"{edges:,} actions and edges")

    db.run("RESET search_path")
    print_table(SCALE_HEADER, rows())


def hubs(db: Database) -> None:
    """Node 0 has a million followers and acts on 10,000 items. Each follower adopts item 0 and one other."""
    db.run(
        "RESET search_path; DROP TABLE IF EXISTS edges, actions, item_features;"
        " CREATE UNLOGGED TABLE edges AS SELECT 0 AS source, i AS target FROM generate_series(1, 1000000) i;"
        " CREATE UNLOGGED TABLE actions AS SELECT 0 AS node, i AS item, 0 AS acted_at FROM generate_series(0, 10000) i"
        " UNION ALL SELECT target, item, 1 FROM edges, unnest(ARRAY[0, 1 + target % 10000]) item;"
        " CREATE UNLOGGED TABLE item_features AS SELECT item, abs(hashint4(item * 3 + i)) % 200 AS feature"
        "   FROM generate_series(0, 10000) item, generate_series(1, 3) i"
    )
    db.run("VACUUM ANALYZE edges, actions, item_features")
    print_table(SCALE_HEADER, [time_methods(Database(), "one hub, one viral item")])


def shards(db: Database) -> None:
    """Three foreign partitions that lead back to this server: the bytes are the same wherever they are."""
    db.run(
        "CREATE EXTENSION postgres_fdw SCHEMA public; CREATE SERVER shard FOREIGN DATA WRAPPER postgres_fdw"
        " OPTIONS (host %s, dbname 'postgres', extensions 'pg_influence');"
        " CREATE USER MAPPING FOR USER SERVER shard OPTIONS (user %s)",
        [os.environ["PGHOST"], os.environ["PGUSER"]],
    )

    def rows() -> Rows:
        for log in LOGS:
            use(db, log)
            db.run("CREATE TABLE sharded (node int, item int, acted_at timestamptz) PARTITION BY HASH (item)")
            for part in range(3):
                db.run(
                    f"CREATE TABLE rows{part} AS SELECT node, item, acted_at FROM actions"
                    f" WHERE satisfies_hash_partition('sharded'::regclass, 3, {part}, item);"
                    f" CREATE FOREIGN TABLE part{part} PARTITION OF sharded"
                    f" FOR VALUES WITH (MODULUS 3, REMAINDER {part}) SERVER shard OPTIONS (table_name 'rows{part}')"
                )
            # A row of three columns has 19 bytes of framing, and a bytea travels as two digits a byte.
            raw = db.value("SELECT sum(19 + length(concat(node, item, acted_at))) FROM actions")
            moved = 2 * db.value(train("", "shard_bytes", "sharded"))
            times = [db.seconds(train("", "1", source), 2) for source in ("sharded", "SELECT * FROM sharded")]
            yield [log, *(f"{size / 1e6:.2f}" for size in (raw, moved)), *(f"{seconds:.2f}" for seconds in times)]

    header = ["log", "rows MB", "packed MB", "on the shards s", "from their rows s"]
    print_table(header, rows())


if __name__ == "__main__":
    sections = {section.__name__: section for section in (accuracy, later, speed, scale, hubs, shards)}
    database = Database()
    for name in sys.argv[1:] or sections:
        sections[name](database)
