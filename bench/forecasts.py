"""Forecasts of live items beside simple rules, on what came later in real logs, and their speed.

Usage: bench/run forecasts [adopters | sizes | speed] ...
"""

import sys
from collections.abc import Iterator

import numpy as np
from common import Database, print_table
from training import generate_log, use

Rows = Iterator[list[object]]


def train_until(db: Database, log: str, cut: str) -> str:
    """Trains on the actions up to a time in SQL, and returns the argument that names the log's features."""
    use(db, log)
    db.run(
        "DROP TABLE IF EXISTS firsts, cut, live, live_features, cases;"
        " CREATE TABLE firsts AS SELECT *, min(acted_at) OVER (PARTITION BY item) AS start"
        " FROM (SELECT node, item, min(acted_at) AS acted_at FROM actions GROUP BY 1, 2) f;"
        f" CREATE INDEX ON firsts (item); ANALYZE firsts; CREATE TABLE cut AS SELECT ({cut}) AS cut"
    )
    sources = [name if db.value(f"SELECT to_regclass('{log}.{name}')") else None for name in ("edges", "item_features")]
    db.run("SELECT calt_train('actions', %s, %s, as_of => cut, replace => true) FROM cut", sources)
    return "'item_features'" if sources[1] else "NULL"


def hits(db: Database, ranking: str) -> str:
    """`ranking` gives rows of item, rank and node."""
    at_10, at_100 = db.run(
        "SELECT 100 * avg((rank <= 10 IS TRUE)::int), 100 * avg((rank <= 100 IS TRUE)::int)"
        f" FROM cases c LEFT JOIN ({ranking}) r ON r.item::int = c.number AND r.node::int = c.node"
    )[0]
    return f"{at_10:.1f} / {at_100:.1f}"


def rule(scores: str) -> str:
    """`scores` gives rows of item, node and score."""
    return (
        "SELECT item, node, row_number() OVER (PARTITION BY item ORDER BY score DESC, hashint4(node)) AS rank"
        f" FROM ({scores}) s WHERE NOT EXISTS (SELECT FROM live l WHERE (l.item, l.node) = (s.item, s.node))"
    )


def adopters(db: Database) -> None:
    """Each of 2,000 actions in a log's last fifth becomes an item that has just the earlier actions."""
    active = (
        "SELECT number AS item, a.* FROM cases, (SELECT node, count(*) AS score FROM (SELECT node FROM firsts, cut"
        " WHERE acted_at <= cut ORDER BY acted_at DESC LIMIT (SELECT count(*) / 10 FROM firsts)) latest"
        " GROUP BY 1 ORDER BY 2 DESC LIMIT 500) a"
    )
    friends = "SELECT item, target AS node, count(*) AS score FROM live JOIN edges ON source = node GROUP BY 1, 2"

    def rows() -> Rows:
        for log in "lastfm", "hepth", "douban", "christianity", "pheme", "twitter15":
            features = train_until(db, log, "SELECT percentile_disc(0.8) WITHIN GROUP (ORDER BY acted_at) FROM firsts")
            db.run(
                "CREATE TABLE cases AS SELECT row_number() OVER ()::int AS number, *"
                " FROM (SELECT f.* FROM firsts f, cut"
                " WHERE acted_at > greatest(cut, start) ORDER BY md5(item || ' ' || node) LIMIT 2000) sample;"
                " CREATE TABLE live AS SELECT f.node, number AS item, f.acted_at"
                " FROM cases c JOIN firsts f ON f.item = c.item AND f.acted_at < c.acted_at; ANALYZE cases, live"
            )
            if features != "NULL":
                features = "'SELECT number AS item, feature FROM cases JOIN item_features USING (item)'"
            ours = f"SELECT * FROM influence_next_adopters('live', 100, {features})"
            expected = db.value(f"SELECT 100 * sum(probability) / (SELECT count(*) FROM cases) FROM ({ours}) o")
            yield [log, hits(db, rule(active)), hits(db, rule(friends)), hits(db, ours), f"{expected:.1f}"]

    print_table(["log", "active lately", "friends who acted", "ours", "our probabilities at 100"], rows())


def sizes(db: Database) -> None:
    """The latest 30% of a log's items, each at one age. The regression is fitted for just that age and horizon."""
    settings = (
        ("pheme", "10 minutes", "48 hours"),
        ("twitter15", "30 minutes", "48 hours"),
        ("memetracker", "1 hour", "48 hours"),
        ("twitter2010", "1 hour", "12 hours"),
        ("hepth", "90 days", "365 days"),
        ("douban", "30 days", "200 days"),
        ("lastfm", "40 days", "200 days"),
    )

    def rows() -> Rows:
        for log, age, within in settings:
            span = f"(interval '{age}' + '{within}')"
            complete = f"start + {span} <= (SELECT max(acted_at) FROM firsts)"
            starts = f"SELECT min(start) AS start FROM firsts WHERE {complete} GROUP BY item"
            cut = f"SELECT percentile_disc(0.7) WITHIN GROUP (ORDER BY start) FROM ({starts}) s"
            features = train_until(db, log, cut)
            lags = "acted_at - start BETWEEN {} * interval '" + age + "' AND '" + age + "'"
            counts = ", ".join(f"count(*) FILTER (WHERE {lags.format(part)})" for part in (0, 0.5, 0.8))
            db.run(
                f"CREATE TABLE cases AS SELECT item, start, ARRAY[1, {counts}] AS pace, count(*) FILTER"
                f" (WHERE acted_at - start > '{age}' AND acted_at - start <= {span}) AS further"
                f" FROM firsts WHERE {complete} GROUP BY 1, 2;"
                " CREATE TABLE live AS SELECT f.* FROM firsts f, cut WHERE start > cut"
            )
            pace, further = zip(*db.run(f"SELECT pace, further FROM cases, cut WHERE start + {span} <= cut"))
            slopes = np.linalg.lstsq(np.log1p(pace), np.log1p(further), rcond=None)[0]
            pace, further, median, mean, inside = zip(
                *db.run(
                    "SELECT pace, further, median - so_far, mean - so_far, so_far + further BETWEEN low AND high"
                    f" FROM influence_forecast('live', {features}, age => '{age}', within => '{within}') f"
                    " JOIN cases c ON c.item = f.item::int"
                )
            )
            guesses = np.log1p(pace) @ slopes, np.log1p(median)
            errors = [f"{np.mean((guess - np.log1p(further)) ** 2) / np.log(2) ** 2:.2f}" for guess in guesses]
            yield [log, age, within, *errors, f"{np.mean(inside):.0%}", f"{sum(mean) / sum(further):.2f}"]

    print_table(["log", "age", "within", "regression", "ours", "inside the range", "mean / actual"], rows())


def speed(db: Database) -> None:
    """Live items of 100 actions, drawn like the log's, on a warm model of 10 million edges and actions."""
    db.run("RESET search_path; DROP TABLE IF EXISTS edges, calt_model")
    db.generate_power_law("edges", 1_000_000, 10_000_000)
    generate_log(db, 1_000_000, 10_000_000)
    db.run(
        "SELECT calt_train('actions');"
        " CREATE TABLE live AS SELECT node, item, acted_at + 2e6 AS acted_at FROM (SELECT *, row_number() OVER"
        " (PARTITION BY item ORDER BY acted_at) FROM actions WHERE item < 1000) a WHERE row_number <= 100;"
        " CREATE TABLE live_features AS SELECT * FROM item_features WHERE item < 1000;"
        " CREATE INDEX ON live (item); CREATE INDEX ON live_features (item); ANALYZE live, live_features"
    )

    def rows() -> Rows:
        for call in "influence_next_adopters('{0}', 100, '{1}')", "influence_forecast('{0}', '{1}')":
            query = f"SELECT count(*) FROM {call}"
            tables = "live", "live_features"
            sources = ([f"SELECT * FROM {table} WHERE item = {item}" for table in tables] for item in range(100))
            each = [db.seconds(query.format(*pair)) for pair in sources]
            batch = []
            for threads in 2, 1:
                db.run(f"SET pg_influence.threads = {threads}")
                batch.append(db.seconds(query.format(*tables), 5))
            times = *np.quantile(each, [0.5, 0.9, 1]), *reversed(batch)
            yield [call.split("(")[0], *(f"{1000 * seconds:.1f}" for seconds in times)]

    print_table(["ms", "one item: median", "90th percentile", "slowest", "1,000 items", "on two threads"], rows())


if __name__ == "__main__":
    sections = {section.__name__: section for section in (adopters, sizes, speed)}
    database = Database()
    for name in sys.argv[1:] or sections:
        sections[name](database)
