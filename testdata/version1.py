"""Predict from the version1*.mlp files with safetensors and NumPy, by docs/model-format.md.

Run in this folder: python version1.py > version1.json
They and version1.checkpoint stand for the files that users hold: never write them again.
The checkpoint is the run of version1-binary.mlp on version1.csv, after its third epoch.
"""

import itertools
import json
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

COLOURS: list[dict[str, Any]] = [
    {"size": 3.25, "colour": "red", "day": "2024-03-09"},
    {"size": None, "colour": "blue", "day": "2024-01-30"},
    {"size": 90, "colour": "unseen", "day": None},
]
TOWNS: list[dict[str, Any]] = [
    {"size": 1.5, "depth": 3, "town": "elm", "day": "2024-03-09"},
    {"size": None, "depth": 11, "town": "t99", "day": "2024-11-30"},
    {"size": 5.5, "depth": 7, "town": "oak", "day": "2024-06-01"},
    {"size": 8.75, "depth": 20, "town": "unseen", "day": "2025-01-01"},
]
RECORDS = {"version1.mlp": COLOURS, "version1-binary.mlp": TOWNS, "version1-values.mlp": TOWNS}


def encode(column: dict[str, Any], value: Any) -> list[float]:
    kind = column["format"]["kind"]
    if kind == "category":
        known = [value == category for category in column["categories"]]
        return [*known] + [not any(known)] * column.get("pooled", False)
    missing = value is None
    if kind == "date" and not missing:
        value = np.datetime64(value, "s").astype(float)
    x = column.get("fill", 0) if missing else value
    z = (x - column.get("center", 0)) * column.get("factor", 0)
    inputs = [z / np.sqrt(1 + (z / 3) ** 2) if column.get("clip") else z]
    for i, mean in enumerate(column.get("ramp_means", [])):
        low, high = column["knots"][i : i + 2]
        inputs.append((np.clip((x - low) / (high - low), 0, 1) - mean) / 2)
    for period in column.get("periods", []):
        angle = 2 * np.pi * x / period
        inputs += [0, 0] if missing else [np.sin(angle), np.cos(angle)]
    return inputs + [missing] * column.get("mark_missing", False)


def encode_row(encoding: dict[str, Any], record: dict[str, Any]) -> list[float]:
    inputs, numbers = [], []
    for column in encoding["columns"]:
        own = encode(column, record[column["name"]])
        inputs += own
        if column["format"]["kind"] == "number":
            numbers.append(own[0])
    for degree in range(2, encoding.get("poly", 1) + 1):
        terms = itertools.combinations_with_replacement(numbers, degree)
        inputs += [float(np.prod(term)) for term in terms]
    return inputs


def predict(file: Any, record: dict[str, Any]) -> dict[str, Any]:
    model, sums = json.loads(file.metadata()["model"]), []
    for member in range(int(file.metadata()["members"])):
        h = np.array(encode_row(model["inputs"], record), float)
        for i, layer in enumerate(model["layers"]):
            name = f"member.{member}.layer.{i}"
            h = h @ file.get_tensor(f"{name}.weight")
            if layer["bias"]:
                h += file.get_tensor(f"{name}.bias")
            mish = h * np.tanh(np.logaddexp(0, h))
            h = {"tanh": np.tanh(h), "mish": mish, "identity": h}[layer["activation"]]
        sums.append(h)
    z, target = np.mean(sums, axis=0), model["target"]
    if target["task"] == "regress":
        return {"values": np.round(z * target["scale"] + target["mean"], 6).tolist()}
    exponentials = np.exp([0, z[0]] if model["loss"] == "sigmoid" else z)
    p = exponentials / exponentials.sum()
    chosen = int(p[1] > model["threshold"]) if "threshold" in model else int(np.argmax(p))
    return {"class": target["classes"][chosen], "probabilities": np.round(p, 8).tolist()}


def main() -> None:
    cases = {}
    for name, records in RECORDS.items():
        with safe_open(name, "numpy") as file:
            content = Path(name).read_bytes()
            blanked = re.sub(rb'"crc32":".{8}', b'"crc32":"00000000', content, count=1)
            assert f"{zlib.crc32(blanked):08x}" == file.metadata()["crc32"]
            cases[name] = [{"record": r, **predict(file, r)} for r in records]
    print(json.dumps(cases, indent=1))


if __name__ == "__main__":
    main()
