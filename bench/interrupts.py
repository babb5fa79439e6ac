"""How long each function can go without answering an interrupt, in CPU time of the backend over all its threads.

    bench/run interrupts [NODES [CALL_PATTERN]]

The data has eight edges a node. Larger data is watched for longer.
"""

import ctypes
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psycopg2.errors
from common import Database, print_table

DEFAULT_NODES = 20_000


class Watcher:
    def __init__(self, nodes: int) -> None:
        self.admin = Database()
        self.caller = Database(threads=2)
        self.caller.run("SET jit = off")
        self.horizon = 0.5 * nodes / DEFAULT_NODES
        self.log = Path(self.admin.value("SHOW data_directory")) / "log"
        self.pid = self.caller.value("SELECT pg_backend_pid()")
        self.clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.pid, ctypes.byref(self.clock))

    def cpu_seconds(self) -> float:
        return time.clock_gettime(self.clock.value)

    def longest_deafness(self, call: str) -> tuple[int, float]:
        """Sends harmless interrupts, which the backend answers in the log. Returns their count and the longest wait."""
        waits = []
        end = self.cpu_seconds() + self.horizon
        with ThreadPoolExecutor(1) as pool:
            outcome = pool.submit(self.caller.run, f"SELECT FROM {call} LIMIT 1")
            while wait([outcome], 0.002).not_done and self.cpu_seconds() < end:
                size = self.log.stat().st_size
                self.admin.run(f"SELECT pg_log_backend_memory_contexts({self.pid})")
                sent = unanswered = self.cpu_seconds()
                while True:
                    now = self.cpu_seconds()
                    if self.log.stat().st_size != size or outcome.done():
                        break
                    unanswered = now
                    time.sleep(0.001)
                waits.append(unanswered - sent)
            self.admin.run(f"SELECT pg_cancel_backend({self.pid})")
            if not isinstance(outcome.exception(), psycopg2.errors.QueryCanceled):
                outcome.result()
        return len(waits), max(waits, default=0)

    def row(self, call: str) -> tuple[str, int, str]:
        interrupts, seconds = self.longest_deafness(call)
        return f"`{call}`", interrupts, f"{1000 * seconds:.0f}" if interrupts else "ended first"


def main(nodes: int, pattern: str = "") -> None:
    watcher = Watcher(nodes)
    for fixture in ("world", "calls"):
        watcher.admin.run(Path(f"tests/fixtures/{fixture}.sql").read_text())
    watcher.admin.run(f"CALL make_world({nodes})")
    calls = [call for (call,) in watcher.admin.run("SELECT hard_call FROM calls") if re.search(pattern, call)]
    print_table(["call", "interrupts", "longest wait, ms"], map(watcher.row, calls))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else DEFAULT_NODES, *sys.argv[2:])
