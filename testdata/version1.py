"""Predict from version1.mlp with safetensors and NumPy, by docs/model-format.md.

Run in this folder: python version1.py > version1.json
version1.mlp stands for the files that users hold: never write it again.
"""

import json
import re
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

FILE = Path("version1.mlp")
RECORDS: list[dict[str, Any]] = [
    {"size": 3.25, "colour": "red", "day": "2024-03-09"},
    {"size": None, "colour": "blue", "day": "2024-01-30"},
    {"size": 90, "colour": "unseen", "day": None},
]


def encode(column: dict[str, Any], value: Any) -> list[float]:
    kind = column["format"]["kind"]
    if kind == "category":
        return [value == category for category in column["categories"]]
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


def predict(file: Any, record: dict[str, Any]) -> list[float]:
    model, sums = json.loads(file.metadata()["model"]), []
    inputs = [
        x for column in model["inputs"]["columns"] for x in encode(column, record[column["name"]])
    ]
    for member in range(int(file.metadata()["members"])):
        h = np.array(inputs, float)
        for i, layer in enumerate(model["layers"]):
            name = f"member.{member}.layer.{i}"
            h = h @ file.get_tensor(f"{name}.weight") + file.get_tensor(f"{name}.bias")
            h = {"tanh": np.tanh(h), "identity": h}[layer["activation"]]
        sums.append(h)
    exponentials = np.exp(np.mean(sums, axis=0))
    return [round(p, 8) for p in exponentials / exponentials.sum()]


def main() -> None:
    with safe_open(FILE, "numpy") as file:
        blanked = re.sub(rb'"crc32":".{8}', b'"crc32":"00000000', FILE.read_bytes(), count=1)
        assert f"{zlib.crc32(blanked):08x}" == file.metadata()["crc32"]
        cases = [{"record": r, "probabilities": predict(file, r)} for r in RECORDS]
    print(json.dumps(cases, indent=1))


if __name__ == "__main__":
    main()
