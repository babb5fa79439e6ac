"""Reruns the experiments of Khurana, Logins and Karras (2020, section 7) and draws their figures.

    bench/run paper [size] [k] [seeds] [eta] [--data SET...] [--full] [--output FOLDER]

Without --full, GREEDY stops at k = 10, and eta is 1e-3 on the synthetic networks in place of the paper's 1e-5.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import matplotlib.pyplot as plt

from common import Database, data_folder, print_table

METHODS = ("GREEDY", "CA-SIMPATH", "default")
ALPHA = {"gnutella": 0.2, "vk": 0.2, "citation": 0.19}
PAPER_ETA = {"gnutella": 1e-5, "vk": 1e-4, "citation": 0.05}


@dataclass(frozen=True)
class Trial:
    network: str
    eta: float
    k: int = 10
    seeds: int = 20
    size: int = 0  # of a synthetic network

    @property
    def model(self) -> str:
        return f"{self.network}_{self.size}"


def define_synthetic(db: Database, trial: Trial) -> None:
    db.run(
        "SELECT calt_define(%s, %s, %s, 'trivalency')",
        [
            f"SELECT * FROM calt_holme_kim({trial.size})",
            f"SELECT node, feature FROM generate_series(1, {trial.size}) node, generate_series(1, 100) feature"
            " WHERE abs(hashtextextended(node || ' ' || feature, 0) % 1000) < 200",
            trial.model,
        ],
    )


def define_real(db: Database, trial: Trial) -> None:
    db.load(trial.network)
    db.run(
        "SELECT calt_define(%s, %s, %s, 'scaled_weighted_cascade', alpha => %s)",
        [f"{trial.network}.edges", f"{trial.network}.node_features", trial.model, ALPHA[trial.network]],
    )


def pick_seeds(db: Database, trial: Trial) -> list[str]:
    """The largest degrees on a synthetic network, and otherwise random nodes from a random feature's audience.

    Where that audience is too small, the next feature's makes up the number.
    """
    by_degree = f"SELECT node FROM calt_nodes('{trial.model}') ORDER BY out_degree DESC, node"
    by_audience = (
        f"SELECT node FROM calt_node_features('{trial.model}') GROUP BY node"
        " ORDER BY min(hashtextextended(feature, 0)), hashtextextended(node, 0)"
    )
    return [node for (node,) in db.run(f"{by_degree if trial.size else by_audience} LIMIT {trial.seeds}")]


@dataclass(frozen=True)
class Outcome:
    spread: float
    error: float
    seconds: float
    pruned_sum: float | None


def measure(db: Database, trial: Trial, method: str) -> Outcome:
    """One simulation, on a seed that no method has used, judges the picks of them all."""
    if db.value("SELECT to_regclass(%s) IS NULL", [trial.model]):
        (define_synthetic if trial.size else define_real)(db, trial)
    seeds = pick_seeds(db, trial)
    arguments = {"GREEDY": ", method => 'monte_carlo'", "CA-SIMPATH": f", eta => {trial.eta}", "default": ""}[method]
    start = time.perf_counter()
    picks = db.run(
        f"SELECT feature, simpath_spread FROM imfs_select(%s, %s, model => %s{arguments})",
        [seeds, trial.k, trial.model],
    )
    seconds = time.perf_counter() - start
    [(spread, error)] = db.run(
        "SELECT spread, sampling_error FROM influence_spread(%s, %s, %s, random_seed => 1)",
        [seeds, [feature for feature, _ in picks], trial.model],
    )
    return Outcome(spread, error, seconds, picks[-1][1])


def panels(axis: str, data_sets: list[str], full: bool) -> dict[str, list[Trial]]:
    """For each network, the trials along one axis, which is a field of Trial."""
    if axis == "size":
        return {"Holme-Kim": [Trial("synthetic", 1e-5 if full else 1e-3, 5, 5, 2**power) for power in (8, 10, 12, 14)]}
    data_folder()
    result = {}
    for name in data_sets:
        base = Trial(name, PAPER_ETA[name])
        result[name] = {
            "k": [replace(base, k=k) for k in (2, 10, 25, 50)],
            "seeds": [replace(base, seeds=seeds) for seeds in (20, 60, 100)],
            "eta": [replace(base, k=50, eta=eta) for eta in (0.1, 1e-2, 1e-3, 1e-4)],
        }[axis]
    return result


def run_experiment(db: Database, axis: str, data_sets: list[str], full: bool, output: Path) -> Iterator[list[object]]:
    """Yields a row for each point, and then saves the figure: spread above, time below."""
    networks = panels(axis, data_sets, full)
    inches = (0.6 + 3.2 * len(networks), 4.6)
    figure, plots = plt.subplots(2, len(networks), figsize=inches, sharex="col", squeeze=False)
    for (name, trials), spreads, times in zip(networks.items(), *plots):
        for method, style in zip(METHODS, ("C0s-", "C1o--", "C2x:")):
            if axis == "eta" and method != "CA-SIMPATH":
                continue
            points = []
            for trial in trials:
                if method == "GREEDY" and trial.k > 10 and not full:
                    continue
                outcome = measure(db, trial, method)
                points.append((getattr(trial, axis), outcome))
                pruned = "" if outcome.pruned_sum is None else f"{outcome.pruned_sum:.2f}"
                spread = f"{outcome.spread:.2f} ± {outcome.error:.2f}"
                yield [name, method, points[-1][0], spread, pruned, f"{outcome.seconds:.3f}"]
            places = [place for place, _ in points]
            spreads.plot(places, [outcome.spread for _, outcome in points], style, label=method)
            times.plot(places, [outcome.seconds for _, outcome in points], style)
            if axis == "eta":
                spreads.plot(places, [outcome.pruned_sum for _, outcome in points], "C3.-", label="its pruned sum")
        spreads.set(title=name, xscale="log" if axis in ("size", "eta") else "linear")
        times.set(xlabel=axis, yscale="log")
    plots[0][0].set_ylabel("spread")
    plots[1][0].set_ylabel("seconds")
    plots[0][0].legend()
    figure.tight_layout()
    figure.savefig(output / f"paper_{axis}.png", dpi=75)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("axes", nargs="*", default=["size", "k", "seeds", "eta"])
    parser.add_argument("--data", nargs="+", choices=list(ALPHA), default=list(ALPHA))
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--output", type=Path, default=Path("build"))
    arguments = parser.parse_args()
    db = Database()
    for axis in arguments.axes:
        rows = run_experiment(db, axis, arguments.data, arguments.full, arguments.output)
        print_table(["network", "method", axis, "spread", "pruned sum", "seconds"], rows)
        print()


if __name__ == "__main__":
    main()
