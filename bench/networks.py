"""The models of the seeding benchmarks, named GRAPH_WEIGHTS_DIFFUSION, such as nethept_wc_ic."""

from common import Database


def exists(database: Database, table: str) -> bool:
    return database.value("SELECT to_regclass(%s)", [table]) is not None


def load_graph(database: Database, graph: str) -> None:
    if exists(database, f"{graph}.edges"):
        return
    if graph == "power":
        database.run("CREATE SCHEMA power")
        database.generate_power_law("power.edges", 1_000_000, 10_000_000)
    else:
        database.load(graph)


def build_model(database: Database, model: str) -> None:
    graph, weights, diffusion = model.split("_")
    load_graph(database, graph)
    if exists(database, model):
        return
    common = f"edges => '{graph}.edges', model => '{model}', diffusion => '{diffusion}'"
    if weights == "trained":
        database.run(f"SELECT calt_train('{graph}.actions', item_features => '{graph}.item_features', {common})")
    else:
        scheme = "weighted_cascade" if weights == "wc" else weights
        database.run(f"SELECT calt_define({common}, weights => '{scheme}')")


def build_uniform_model(database: Database, model: str, graph: str, weight: float, arguments: str) -> None:
    """Under IC with one weight on every edge, and further `arguments` of calt_define."""
    load_graph(database, graph)
    if not exists(database, model):
        edges = f"SELECT source, target, {weight} AS weight FROM {graph}.edges"
        database.run(f"SELECT calt_define('{edges}', model => '{model}', diffusion => 'ic', {arguments})")
