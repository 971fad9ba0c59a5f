"""Drives the server with Triton's own client, and compares with /predict for the same cells.

Arguments: HOST:PORT, the token, and the cells as CSV. The models are those of setup_test.go.
"""

import csv
import http.client
import io
import json
import sys
from typing import Any

import numpy as np
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

ADDRESS, TOKEN, CELLS = sys.argv[1:]
CLIENT = triton.InferenceServerClient(ADDRESS)


def signed() -> dict[str, str]:
    """Returns new headers each time, since the client adds its own to those it is given."""
    return {"Authorization": f"Bearer {TOKEN}"}


def plain(path: str, body: str | None = None) -> Any:
    connection = http.client.HTTPConnection(ADDRESS)
    headers = {**signed(), "Content-Type": "text/csv"}
    connection.request("POST" if body else "GET", path, body and body.encode(), headers)
    return json.load(connection.getresponse())


def tensor(name: str, values: Any, binary: bool = True) -> Any:
    made = triton.InferInput(name, list(values.shape), np_to_triton_dtype(values.dtype))
    made.set_data_from_numpy(values, binary_data=binary)
    return made


def column(described: dict[str, Any], binary: bool) -> Any:
    cells = [[row[described["name"]]] for row in csv.DictReader(io.StringIO(CELLS))]
    if described["datatype"] == "BYTES" or not binary:  # JSON has no NaN
        return tensor(described["name"], np.array(cells, dtype=object), binary)
    numbers = [[np.nan if cell in ("", "NA") else float(cell)] for (cell,) in cells]
    return tensor(described["name"], np.array(numbers))


def compare(model: dict[str, Any], result: Any) -> None:
    rows = plain(f"/models/{model['name']}/predict", CELLS)["predictions"]
    answers = [row["prediction"] for row in rows]
    if model["task"] == "regress":
        values = [list(a.values()) if isinstance(a, dict) else [a] for a in answers]
        np.testing.assert_allclose(result.as_numpy("values"), values, rtol=1e-7)
    elif model["task"] == "multilabel":
        applies = [[label in answer for label in model["classes"]] for answer in answers]
        assert result.as_numpy("labels").tolist() == applies
    else:
        labels = [x.decode() if isinstance(x, bytes) else x for x in result.as_numpy("label")]
        assert labels == answers, (labels, answers)
    if "probabilities" in rows[0]:
        wanted = [[row["probabilities"][name] for name in model["classes"]] for row in rows]
        np.testing.assert_allclose(result.as_numpy("probabilities"), wanted, rtol=1e-7)


def check_table_model(model: dict[str, Any]) -> None:
    name = model["name"]
    assert CLIENT.is_model_ready(name, headers=signed())
    metadata = CLIENT.get_model_metadata(name, headers=signed())
    binary = [column(described, True) for described in metadata["inputs"]]
    compare(model, CLIENT.infer(name, binary, headers=signed()))
    for packing in ("gzip", "deflate"):
        options = {"request_compression_algorithm": packing, "model_version": "1"}
        compare(model, CLIENT.infer(name, binary, headers=signed(), **options))
    for first in (0, 1):  # binary and JSON by turns, both ways
        inputs = [column(d, i % 2 == first) for i, d in enumerate(metadata["inputs"])]
        outputs = [
            triton.InferRequestedOutput(d["name"], binary_data=i % 2 == first)
            for i, d in enumerate(metadata["outputs"])
        ]
        result = CLIENT.infer(name, inputs, outputs=outputs, request_id="r1", headers=signed())
        assert result.get_response()["id"] == "r1"
        compare(model, result)


def check_matrices() -> None:
    for code in np.typecodes["AllInteger"] + "efd":
        matrix = np.array([[1, 2], [3, 4]], dtype=code)
        result = CLIENT.infer("sum", [tensor("input", matrix)], headers=signed())
        assert result.as_numpy("values").tolist() == [[21], [43]], code


def check_refusal(model: str, headers: dict[str, str], status: str, cause: str) -> None:
    try:
        CLIENT.infer(model, [tensor("input", np.zeros((1, 3)))], headers=headers)
    except InferenceServerException as error:
        refusal = (error.status(), error.message())
    assert refusal[0] == status and cause in refusal[1], refusal


def main() -> None:
    assert CLIENT.is_server_live() and CLIENT.is_server_ready()
    assert "binary_tensor_data" in CLIENT.get_server_metadata(headers=signed())["extensions"]
    assert not CLIENT.is_model_ready("other", headers=signed())
    tables = [model for model in plain("/models")["models"] if model["name"] != "sum"]
    assert {model["task"] for model in tables} == {"classify", "regress", "multilabel"}
    for model in tables:
        check_table_model(model)
    check_matrices()
    check_refusal("sum", signed(), "400", "[rows, 2]")
    check_refusal("other", signed(), "404", "no model")
    check_refusal("sum", {}, "401", "token")
    print("all agree")


main()
