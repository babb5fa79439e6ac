"""On 10M edges: calt_define beside reading the table, and the first call of a connection beside a later one."""

from common import Database, print_table
from networks import build_model, load_graph


def first_and_warm(query: str) -> tuple[float, float]:
    first = min(Database().seconds(query, repeats=1) for _ in range(3))
    return first, Database().seconds(query)


def main() -> None:
    database = Database()
    load_graph(database, "power")
    copy = database.seconds("COPY power.edges TO '/dev/null' BINARY")
    define = "SELECT calt_define('power.edges', model => 'defined')"
    times = [(threads, Database(threads).seconds(define, repeats=2)) for threads in (1, 2)]
    header = ["threads", "calt_define s", "COPY s", "ratio"]
    print_table(header, ([threads, f"{time:.2f}", f"{copy:.2f}", f"{time / copy:.1f}"] for threads, time in times))
    rows = []
    for model in ("power_wc_ic", "power_wc_lt"):
        build_model(database, model)
        first, warm = first_and_warm(f"SELECT influence_seeds(50, model => '{model}', tolerance => 0.05)")
        rows.append([model, f"{first:.3f}", f"{warm:.3f}"])
    print()
    print_table(["influence_seeds", "first call s", "warm s"], rows)


if __name__ == "__main__":
    main()
