"""Run one peer for the benchmark: serve.py PEER THREADS.

Each line of JSON on standard input gets one in reply. {"job": ...} loads a job and
warms up each form of it; {"form": ...} times one. ../peer.go is the other end.
"""

import importlib
import json
import math
import os
import sys
import time
from collections.abc import Callable


def confine(threads: int) -> None:
    """Set the thread count before any library reads it. XLA heeds only the affinity."""
    for library in ("OMP", "MKL", "OPENBLAS"):
        os.environ[f"{library}_NUM_THREADS"] = str(threads)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-threads:])


class Timer:
    """Times a piece of work as ../timing.go times ours."""

    def __init__(self, work: Callable[[int], object]) -> None:
        self.work = work
        self.repeats = 1

    def turn(self, length: float, sample: float) -> float:
        """Return the least seconds for one repeat, over samples of at least so long."""
        best, began = math.inf, time.perf_counter()
        while best == math.inf or time.perf_counter() - began < length:
            start = time.perf_counter()
            self.work(self.repeats)
            took = time.perf_counter() - start
            if took < sample:
                self.repeats *= 2
            else:
                best = min(best, took / self.repeats)
        return best


def fall_idle() -> None:
    """Wait for spinning workers to sleep, or they would slow the next side."""
    pause = 0.02
    for _ in range(100):
        used = time.process_time()
        time.sleep(pause)
        if time.process_time() - used < pause / 10:
            return


def main() -> None:
    name, threads = sys.argv[1], int(sys.argv[2])
    confine(threads)
    peer = importlib.import_module(f"with_{name}")
    load = importlib.import_module("job").Job
    timers: dict[str, Timer] = {}
    for line in sys.stdin:
        request = json.loads(line)
        reply: object
        if "job" in request:
            job = load(threads=threads, **request["job"])
            timers = {form: Timer(work) for form, work in peer.forms(job).items()}
            forms = [{"name": form, "loss": t.work(job.epochs or 1)} for form, t in timers.items()]
            reply = {"about": peer.about(), "forms": forms}
        else:
            reply = timers[request["form"]].turn(request["length"], request["sample"])
        fall_idle()
        print(json.dumps(reply, allow_nan=False), flush=True)


if __name__ == "__main__":
    main()
