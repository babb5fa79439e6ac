"""Topics: speed and coherence beside gensim and scikit-learn, scaling, and the AUC of a model trained on them.

    bench/run topics [peers] [scaling] [auc] [--python PYTHON] [--passes N]

PYTHON is an interpreter that has gensim and scikit-learn.
"""

import argparse
import itertools
import json
import math
import os
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from common import Database, Row, print_table

TOPICS = 100


def npmi(topics: list[list[str]], texts_with: dict[str, set[int]], texts: int) -> float:
    """The mean normalised mutual information of pairs of a topic's top words, from the texts that hold both."""

    def of_pair(left: str, right: str) -> float:
        both = len(texts_with[left] & texts_with[right])
        if both == 0:
            return -1
        return math.log(both * texts / len(texts_with[left]) / len(texts_with[right])) / math.log(texts / both)

    return statistics.mean(of_pair(*pair) for words in topics for pair in itertools.combinations(words, 2))


def compare_with_peers(db: Database, python: str | None, passes: int) -> Iterator[Row]:
    """The peers get the stems ready counted, and only their fitting is timed."""
    db.run(f"CREATE TABLE words AS SELECT * FROM calt_topic_words('hepth.texts', {TOPICS}, 'english')")
    stems = [stem for (stem,) in db.run("SELECT DISTINCT stem FROM words ORDER BY 1")]
    term_of = {stem: term for term, stem in enumerate(stems)}
    bags: dict[int, list[tuple[int, int]]] = defaultdict(list)
    texts_with: dict[str, set[int]] = defaultdict(set)
    for item, stem, count in db.run(
        "SELECT item, lexeme, cardinality(positions)"
        " FROM hepth.texts, unnest(to_tsvector('english', regexp_replace(body, '[^[:alnum:]]', ' ', 'g')))"
        " WHERE lexeme IN (SELECT stem FROM words) ORDER BY md5(item::text)"
    ):
        bags[item].append((term_of[stem], count))
        texts_with[stem].add(item)

    def row(name: str, seconds: float, topics: list[list[str]]) -> Row:
        distinct = len({word for words in topics for word in words})
        return name, f"{seconds:.2f}", f"{npmi(topics, texts_with, len(bags)):.3f}", distinct

    ours = [top for (top,) in db.run("SELECT array_agg(stem) FROM words WHERE rank <= 10 GROUP BY feature")]
    for function in ("calt_topic_words", "calt_topics"):
        yield row(function, db.seconds(f"SELECT count(*) FROM {function}('hepth.texts', {TOPICS}, 'english')"), ours)
    for peer in ("gensim", "scikit-learn online", "scikit-learn batch") if python else ():
        output = subprocess.check_output(
            [str(python), str(Path(__file__).with_name("topics_peer.py")), peer, str(TOPICS), str(passes)],
            input=json.dumps(list(bags.values())),
            env={**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
            text=True,
        )
        result = json.loads(output)
        topics = [[stems[term] for term in terms] for terms in result["top_terms"]]
        yield row(f"{peer}, passes = {passes}", result["seconds"], topics)


def scaling(db: Database) -> Iterator[Row]:
    """Beyond the size of hepth, its texts repeat under new ids."""
    for texts in (2_000, 20_000, 200_000):
        db.run(
            "CREATE UNLOGGED TABLE sized AS SELECT row_number() OVER () AS item, body"
            f" FROM generate_series(1, 11) copy, hepth.texts ORDER BY copy, md5(item::text) LIMIT {texts}"
        )
        fit = db.seconds(f"CREATE UNLOGGED TABLE labels AS SELECT * FROM calt_topics('sized', {TOPICS})", 1)
        yield f"{texts:,}", f"{fit:.2f}", f"{db.seconds('SELECT count(*) FROM calt_clusters($$labels$$)', 1):.2f}"
        db.run("DROP TABLE sized, labels")


def held_out_auc(db: Database) -> Iterator[Row]:
    for features in (
        "hepth.item_features",
        "calt_topics('hepth.texts')",
        "calt_topics('hepth.texts', 100, threshold => 0.05)",
        "calt_topics('hepth.texts', weighting => 'tfidf')",
    ):
        db.run(f"CREATE TABLE labels AS SELECT * FROM {features}")
        aucs = []
        for method in ("pooled", "caca"):
            db.run(
                "SELECT calt_train('SELECT * FROM hepth.actions WHERE NOT held_out', 'hepth.edges', 'labels',"
                " method => %s)",
                [method],
            )
            held_out = "SELECT * FROM hepth.actions WHERE held_out"
            aucs.append(db.value("SELECT auc FROM calt_evaluate(%s, 'labels')", [held_out]))
        per_item = db.value("SELECT count(*)::float8 / count(DISTINCT item) FROM labels")
        yield (f"`{features}`", f"{per_item:.1f}", *(f"{auc:.4f}" for auc in aucs))
        db.run("DROP TABLE labels")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["peers", "scaling", "auc"])
    parser.add_argument("--python")
    parser.add_argument("--passes", type=int, default=1)
    arguments = parser.parse_args()
    db = Database()
    db.load("hepth")
    if "peers" in arguments.parts:
        if not arguments.python:
            print("peers skipped: --python does not name an interpreter that has them")
        rows = compare_with_peers(db, arguments.python, arguments.passes)
        print_table(["program", "seconds", "NPMI", "distinct top words"], rows)
    if "scaling" in arguments.parts:
        print_table(["texts", "calt_topics, s", "calt_clusters, s"], scaling(db))
    if "auc" in arguments.parts:
        print_table(["item features", "per item", "AUC, pooled", "AUC, CACA"], held_out_auc(db))


if __name__ == "__main__":
    main()
