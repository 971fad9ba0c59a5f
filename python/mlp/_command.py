"""One run of the command, in a folder of its own."""

import json
import os
import re
import subprocess
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

# The argument that stands for a flag, in messages.
ARGUMENTS = {
    "hidden": "hidden_layer_sizes",
    "activation": "activation",
    "optimizer": "solver",
    "l2": "alpha",
    "batch": "batch_size",
    "lr": "learning_rate_init",
    "epochs": "max_iter",
    "seed": "random_state",
    "init": "warm_start",
    "momentum": "momentum",
    "beta2": "beta_2",
    "holdout": "validation_fraction",
    "patience": "n_iter_no_change",
    "preset": "preset",
    "effort": "effort",
    "weight": "sample_weight",
    "interval": "level",
    "of": "of",
}
# The flags that advice may name as options={...}.
OPTIONS = ["use", "type", "drop", "missing", "time", "scale", "ensemble", "loss", "memory"]

QUIET_SECONDS = 2


class MLPWarning(UserWarning):
    """Something that mlp decided about the data, or found odd in it."""


def executable() -> str:
    carried = Path(__file__).parent / "bin" / ("mlp.exe" if os.name == "nt" else "mlp")
    path = os.environ.get("MLP_COMMAND", str(carried))
    if not os.path.isfile(path):
        raise FileNotFoundError(f"{path} is not there; install mlp with pip, or set MLP_COMMAND")
    return os.path.abspath(path)


@dataclass
class Run:
    folder: Path
    verbose: bool | None
    first_lines: dict[str, int] = field(default_factory=dict)  # by file, the line of row 0

    def call(self, *arguments: str) -> Path:
        """Return the file that has the command's output."""
        caller = {"arguments": ARGUMENTS, "options": OPTIONS, "first_lines": self.first_lines}
        environment = os.environ | {"MLP_PYTHON": json.dumps(caller), "TMPDIR": str(self.folder)}
        if os.environ.get("OMP_NUM_THREADS", "").isdigit():  # joblib's share for a worker
            environment.setdefault("GOMAXPROCS", os.environ["OMP_NUM_THREADS"])
        output = self.folder / "output"
        with output.open("wb") as stdout:
            child = subprocess.Popen(
                [executable(), *arguments],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
        with child:
            try:
                lines = self.follow(child.stderr or [])
            except BaseException:
                child.kill()
                child.wait()
                raise
        report(lines, child.returncode)
        return output

    def follow(self, stderr: Iterable[str]) -> list[tuple[str, str]]:
        """Draw the progress, and return the kind and the text of each other line."""
        lines, began, width = [], time.monotonic(), 0
        try:
            for line in stderr:
                kind, _, text = line.rstrip().partition(": ")
                is_long = self.verbose is None and time.monotonic() - began > QUIET_SECONDS
                if kind != "progress":
                    lines.append((kind, text))
                elif self.verbose or is_long:
                    print(f"\r{text:{width}}", end="", file=sys.stderr, flush=True)
                    width = len(text)
        finally:
            if width:
                print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
        return lines


def report(lines: list[tuple[str, str]], status: int) -> None:
    for kind, text in lines:
        if kind in ("note", "warning"):
            warnings.warn(text, MLPWarning, stacklevel=callers_level())
    errors = [text for kind, text in lines if kind == "mlp"]
    if status == 130:
        raise KeyboardInterrupt
    if status == 2 and errors:  # the parser of flags knows only their own names
        name = r"--([a-z0-9-]+)"
        raise ValueError(
            re.sub(name, lambda m: ARGUMENTS.get(m[1], f'option "{m[1]}"'), errors[-1])
        )
    if status and errors:
        raise ValueError(errors[-1])
    if status:
        said = "\n".join(": ".join(line) for line in lines[:20])
        raise RuntimeError(f"the command ended with status {status}\n{said}".strip())


def callers_level() -> int:
    """Return the stacklevel of the first frame outside this package."""
    level, frame = 1, sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level


@contextmanager
def new_run(verbose: bool | None = False) -> Iterator[Run]:
    with TemporaryDirectory(prefix="mlp-") as folder:
        yield Run(Path(folder), verbose)
