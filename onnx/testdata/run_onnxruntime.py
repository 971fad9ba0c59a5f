"""Checks each NAME.onnx in a folder, runs it on NAME.csv, and writes its outputs to NAME.json.

NAME.resaved is the graph as the onnx package writes it, with the shapes of its values added.
"""

import csv
import json
import math
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime


def number(cell: str) -> float:
    if cell in ("", "NA"):
        return math.nan
    try:
        return float(cell)
    except ValueError:
        return datetime.fromisoformat(cell).replace(tzinfo=UTC).timestamp()


def tensor(kind: str, rows: list[list[str]]) -> Any:
    if kind == "tensor(string)":
        return np.array(rows, dtype=object)
    dtype = {"tensor(float)": np.float32, "tensor(double)": np.float64}[kind]
    return np.array([[number(cell) for cell in row] for row in rows], dtype=dtype)


def run(path: Path) -> dict[str, Any]:
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    onnx.save(onnx.shape_inference.infer_shapes(model), path.with_suffix(".resaved"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    with path.with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    feed = {}
    for port in session.get_inputs():
        if port.name in header:
            feed[port.name] = tensor(port.type, [[row[header.index(port.name)]] for row in rows])
        else:
            feed[port.name] = tensor(port.type, rows)
    outputs = session.run(None, feed)
    first = session.run(None, {name: column[:1] for name, column in feed.items()})
    assert all(
        np.shape(one) == np.shape(many[:1]) for one, many in zip(first, outputs, strict=True)
    )
    names = [port.name.rstrip("_") for port in session.get_outputs()]
    return {name: np.array(values).tolist() for name, values in zip(names, outputs, strict=True)}


if __name__ == "__main__":
    for graph in sorted(Path(sys.argv[1]).glob("*.onnx")):
        print(graph.name, flush=True)
        graph.with_suffix(".json").write_text(json.dumps(run(graph)))
