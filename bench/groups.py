"""influence_seeds with and without groups: k = 50, one thread, the backend's CPU time, medians of a few runs."""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import mean, median

from common import Database, Row, print_table
from networks import build_model

K = 50
CASES = ["nethept_wc_ic", "nethept_wc_lt", "vk_wc_ic", "vk_wc_lt", "vk_trivalency_ic"]
CASES += ["hepth_trained_ic", "hepth_trained_lt", "power_wc_ic", "power_wc_lt"]
# Of a node's `place`, from 0 to below 1 in order of id, and its `luck`, which is uniform in the same range.
GROUPINGS = {
    "5 by id": "floor(5 * place)",
    "20 by id": "floor(20 * place)",
    "20 of 100 nodes": "CASE WHEN luck * nodes < 2000 THEN floor(luck * nodes / 100) END",
    "20 from half down to 10 nodes": "floor(19 * ln(luck + 1e-9) / ln(10.0 / nodes))::int % 20",
}


def communities(database: Database, graph: str, count: int = 5) -> str:
    """A query for the largest communities that moving nodes for modularity finds, merged level by level (Louvain)."""
    edges = database.run(f"SELECT source, target FROM {graph}.edges ORDER BY 1, 2")
    community = {node: node for edge in edges for node in edge}
    while True:
        links: dict[int, list[int]] = defaultdict(list)
        for source, target in edges:
            links[community[source]].append(community[target])
            links[community[target]].append(community[source])
        label = {part: part for part in links}
        degrees = {part: len(others) for part, others in links.items()}
        for part in list(links) * 5:
            degrees[label[part]] -= len(links[part])
            shared = Counter(label[other] for other in links[part] if other != part)
            expected = len(links[part]) / (2 * len(edges))
            label[part] = max((shared[each] - expected * degrees[each], each) for each in [label[part], *shared])[1]
            degrees[label[part]] += len(links[part])
        if len(set(label.values())) == len(label):
            break
        community = {node: label[part] for node, part in community.items()}
    largest = dict(Counter(community.values()).most_common(count))
    rows = ", ".join(f"({node}, {part})" for node, part in community.items() if part in largest)
    return f"SELECT * FROM (VALUES {rows}) m (node, group_id)"


def grouped(model: str, grouping: str) -> str:
    return (
        f"SELECT * FROM (SELECT node, ({grouping})::int AS group_id FROM ("
        " SELECT node::int, count(*) OVER () AS nodes,"
        "  (rank() OVER (ORDER BY node::int) - 1.0) / count(*) OVER () AS place,"
        "  (rank() OVER (ORDER BY md5(node)) - 0.5) / count(*) OVER () AS luck"
        f" FROM calt_nodes('{model}')) n) g WHERE group_id IS NOT NULL"
    )


def timed(database: Database, query: str) -> tuple[float, Row]:
    """CPU milliseconds, and the last row."""
    clock = "SELECT split_part(pg_read_file('/proc/self/schedstat'), ' ', 1)::float8 / 1e6"
    start = database.value(clock)
    row = database.run(query)[-1]
    return database.value(clock) - start, row


def compare(model: str, repeats: int) -> Iterator[list[object]]:
    database = Database()
    build_model(database, model)

    def medians(k: int, more: str) -> tuple[float, list[Row]]:
        call = f"SELECT spread, least_share FROM influence_seeds({k}, model => '{model}'{more}, random_seed => "
        runs = [timed(database, f"{call}{seed}) UNION ALL SELECT 0, 0 WHERE {k} = 0") for seed in range(repeats + 1)]
        return median(run[0] for run in runs[1:]), [run[1] for run in runs[1:]]

    plain_ms, plain = medians(K, "")
    seeds = database.value(f"SELECT array_agg(node) FROM influence_seeds({K}, model => '{model}')")
    queries = {name: grouped(model, grouping) for name, grouping in GROUPINGS.items()}
    if not model.startswith("power"):
        queries["5 communities"] = communities(database, model.split("_")[0])
    for name, query in queries.items():
        database.run(f"DROP TABLE IF EXISTS members; CREATE TEMP TABLE members AS {query}")
        fair_ms, fair = medians(K, ", groups => 'members'")
        reading_ms, _ = medians(0, ", groups => 'members'")
        # The plain seeds as the only candidates are all chosen, and so measured by group.
        plain_least = database.value(
            f"SELECT max(least_share) FROM influence_seeds({K}, model => '{model}', groups => 'members',"
            " candidates => %s::text[])",
            [seeds],
        )
        yield [
            model,
            name,
            f"{plain_ms:.0f}",
            f"{fair_ms:.0f} ({reading_ms:.0f})",
            f"{fair_ms / plain_ms:.1f}x",
            f"{plain_least:.2%} / {mean(row[1] for row in fair):.2%}",
            f"{mean(row[0] for row in plain):.0f} / {mean(row[0] for row in fair):.0f}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    header = ["model", "groups", "plain ms", "fair ms (reading)", "ratio", "least share, plain / fair", "spread"]
    print_table(header, (row for case in options.cases for row in compare(case, options.repeats)))


if __name__ == "__main__":
    main()
