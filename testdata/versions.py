"""Predict from the version*.mlp files with safetensors and NumPy, by docs/model-format.md.

Run in this folder: python versions.py > versions.json
They and the checkpoints stand for the files that users hold: never write them again.
version1.checkpoint is the run of version1-binary.mlp on version1.csv, after its third epoch.
The other two are runs of the default recipe, which end in the model of the same name.
"""

import itertools
import json
import re
import zlib
from collections import Counter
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
REVIEWS: list[dict[str, Any]] = [
    {
        "review": "Good, good: 好吃",
        "shop": "s4",
        "shop_id": 104,
        "size": 5,
        "depth": 5.5,
        "day": "2024-03-09",
    },
    {"review": "très bad", "shop": "new", "shop_id": 7, "size": 9, "depth": 1, "day": "2025-02-01"},
    {"review": None, "shop": "s11", "shop_id": 101, "size": None, "depth": 4, "day": "2023-12-01"},
]
RECORDS = {
    "version1.mlp": COLOURS,
    "version1-binary.mlp": TOWNS,
    "version1-values.mlp": TOWNS,
    "version2.mlp": REVIEWS,
    "version2-values.mlp": REVIEWS,
}


def soft_clip(z: Any, limit: float) -> Any:
    return z / np.sqrt(1 + (z / limit) ** 2)


def text_scores(text: dict[str, Any], table: Any, cell: str) -> list[float]:
    cell = cell.lower()
    words = re.findall(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+", cell)
    pairs = [f"{a} {b}" for a, b in itertools.pairwise(words)]
    counts = Counter(words + pairs + ["#" + cell[i : i + 3] for i in range(len(cell) - 2)])
    values = (
        np.array([1 + np.log(counts[term]) if term in counts else 0 for term in text["terms"]])
        * table[:, 0]
    )
    return list(values / (np.linalg.norm(values) or 1) @ table[:, 1:] + text["bias"])


def encode_category(column: dict[str, Any], tables: dict[str, Any], value: str) -> list[float]:
    known = [value == category for category in column.get("categories", [])]
    if not tables:
        return [*known] + [not any(known)] * column.get("pooled", False)
    inputs = (
        list(tables["embedding"][1 + known.index(True) if any(known) else 0])
        if "embedding" in tables
        else []
    )
    return inputs + (text_scores(column["text"], tables["text"], value) if "text" in tables else [])


def encode_quantity(column: dict[str, Any], x: float) -> list[float]:
    if "later" in column and x > column["max"]:
        return list(column["later"])
    trend = column.get("trend")
    within = np.clip(x, column.get("min", 0), column.get("max", 0)) if trend else x
    z = (within - column.get("center", 0)) * column.get("factor", 0)
    inputs = [soft_clip(z, 3) if column.get("clip") else z]
    for i, mean in enumerate(column.get("ramp_means", [])):
        low, high = column["knots"][i : i + 2]
        inputs.append((np.clip((within - low) / (high - low), 0, 1) - mean) / 2)
    return inputs + (
        [trend["slope"] * soft_clip((x - within) * trend["factor"], 5)] if trend else []
    )


def encode(column: dict[str, Any], tables: dict[str, Any], value: Any) -> list[float]:
    kind = column["format"]["kind"]
    if kind == "category":
        return encode_category(column, tables, value or "")
    missing = value is None
    if kind == "date" and not missing:
        value = np.datetime64(value, "s").astype(float)
    x = column.get("fill", 0) if missing else value
    inputs = [] if column.get("nominal") else encode_quantity(column, x)
    for period in column.get("periods", []):
        angle = 2 * np.pi * x / period
        inputs += [0, 0] if missing else [np.sin(angle), np.cos(angle)]
    inputs += [missing] * column.get("mark_missing", False)
    if "embedding" in tables:
        keys = column["embedding"]["keys"]
        inputs += list(tables["embedding"][1 + keys.index(value) if value in keys else 0])
    return inputs


def encode_row(
    file: Any, encoding: dict[str, Any], record: dict[str, Any]
) -> tuple[list[float], float]:
    """Return the inputs, and the sum of the trends."""
    by_column, numbers, trend = [], [], 0.0
    for i, column in enumerate(encoding["columns"]):
        tables = {
            part: file.get_tensor(f"column.{i}.{part}")
            for part in ("embedding", "text")
            if part in column
        }
        own = encode(column, tables, record[column["name"]])
        by_column.append(own)
        if column["format"]["kind"] == "number":
            numbers.append(own[0])
        if "trend" in column:
            trend += own[1 + len(column.get("ramp_means", []))]
    inputs = list(itertools.chain(*by_column))
    for degree in range(2, encoding.get("poly", 1) + 1):
        terms = itertools.combinations_with_replacement(numbers, degree)
        inputs += [float(np.prod(term)) for term in terms]
    if contrasts := encoding.get("contrasts"):
        scores = [
            np.dot(w, by_column[i][: len(w)])
            for i, w in zip(contrasts["columns"], contrasts["scores"], strict=True)
        ]
        centred = np.subtract(scores, contrasts["means"])
        inputs += [0.4 * soft_clip(np.dot(w, centred[: len(w)]), 3) for w in contrasts["weights"]]
    return inputs, trend


def predict(file: Any, record: dict[str, Any]) -> dict[str, Any]:
    model, sums = json.loads(file.metadata()["model"]), []
    inputs, trend = encode_row(file, model["inputs"], record)
    for member in range(int(file.metadata()["members"])):
        h = np.array(inputs, float)
        for i, layer in enumerate(model["layers"]):
            name = f"member.{member}.layer.{i}"
            h = h @ file.get_tensor(f"{name}.weight")
            if layer["bias"]:
                h += file.get_tensor(f"{name}.bias")
            mish = h * np.tanh(np.logaddexp(0, h))
            h = {"tanh": np.tanh(h), "mish": mish, "identity": h}[layer["activation"]]
        sums.append(h)
    z, target = np.mean(sums, axis=0) + trend, model["target"]
    if log := target.get("log"):
        return {
            "values": np.round(
                np.exp(z * log["scale"] + log["mean"]) - log.get("shift", 0), 6
            ).tolist()
        }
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
