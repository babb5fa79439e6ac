"""Runs the SQL of docs/case-study.md, prints what it returns, and draws the page's pictures from its tables."""

import argparse
import re
import subprocess
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from common import Database, data_folder

PAGE = Path("docs/case-study.md")


def run_page() -> None:
    """Its blocks are marked `pgsql`, since those marked `sql` must run on the demo's data."""
    blocks = re.findall(r"^```pgsql\n(.*?)^```$", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    psql = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", "-P", "footer=off"]
    subprocess.run(psql, input="".join(blocks), text=True, check=True)


def plot_forecasts(db: Database, axes: Axes, made: str) -> None:
    for label, colour, inside in ("inside the 90% range", "tab:blue", True), ("outside", "tab:red", False):
        query = "SELECT happened, median FROM forecasts WHERE made LIKE %s AND (happened BETWEEN low AND high) = %s"
        axes.scatter(*np.array(db.run(query, [made + "%", inside])).T, s=10, color=colour, alpha=0.6, lw=0, label=label)
    ticks = [1, 3, 10, 30, 100, 300]
    axes.plot(ticks, ticks, color="black", linewidth=0.7)
    axes.set(xscale="log", yscale="log", xlabel="who acted within two days", ylabel="forecast: median")
    axes.minorticks_off()
    axes.set_xticks(ticks, map(str, ticks))
    axes.set_yticks(ticks, map(str, ticks))
    axes.legend(loc="upper left")


def plot_seeds(db: Database, axes: Axes) -> None:
    query = "SELECT rule, array_agg(rank ORDER BY rank), array_agg(spread ORDER BY rank) FROM curves GROUP BY 1"
    for rule, ranks, spreads in sorted(db.run(query)):
        axes.plot(ranks, spreads, marker="o", label=rule)
    axes.set(title="Who should post it?", xlabel="accounts", ylabel="spread, by the model", ylim=(0, None))
    axes.legend()


def plot_topics(db: Database, axes: Axes) -> None:
    topics, gains = zip(*db.run("SELECT split_part(feature, ' ', 2), gain FROM topic_gains ORDER BY gain DESC"))
    axes.bar(topics, gains, color="darkgray")
    axes.set(title="About what? The check rejects this ranking", xlabel="topic", ylabel="gain in spread")
    axes.tick_params("x", labelsize=8)


def plot(db: Database, folder: Path) -> None:
    forecasts, advice = (Figure(figsize=(10, 3.8), layout="constrained") for _ in range(2))
    plot_forecasts(db, forecasts.add_subplot(1, 2, 1, title="Before the story goes out"), "before")
    plot_forecasts(db, forecasts.add_subplot(1, 2, 2, title="After 30 minutes"), "after")
    plot_seeds(db, advice.add_subplot(1, 2, 1))
    plot_topics(db, advice.add_subplot(1, 2, 2))
    forecasts.savefig(folder / "case_forecasts.png", dpi=100)
    advice.savefig(folder / "case_advice.png", dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plots", type=Path, help="the folder for the pictures")
    options = parser.parse_args()
    data_folder()
    run_page()
    if options.plots:
        plot(Database(), options.plots)


if __name__ == "__main__":
    main()
