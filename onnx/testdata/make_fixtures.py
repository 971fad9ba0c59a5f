"""Writes NAME.onnx, and in NAME.json some rows with what the source framework says of them.

    python make_fixtures.py torch      needs torch, onnx and onnxscript
    python make_fixtures.py sklearn    needs skl2onnx
    python make_fixtures.py helper     needs onnx and onnxruntime

The helper_ files are built with onnx.helper in the shape that tf2onnx gives Keras layers;
tf2onnx itself did not write them.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

HERE = Path(__file__).parent
RNG = np.random.default_rng(0)


def draw(*shape: int) -> Any:
    return RNG.normal(size=shape).astype(np.float32)


def record(name: str, model: Any, rows: Any, outputs: Any, **facts: Any) -> None:
    for item in [model, model.graph, *model.graph.node, *model.graph.input, *model.graph.output]:
        item.ClearField("doc_string")
        item.ClearField("metadata_props")  # stack traces, with the paths of this machine
    onnx.checker.check_model(model)
    onnx.save(model, HERE / f"{name}.onnx")
    flat = {"rows": rows, "outputs": outputs}
    answers = {key: [float(f"{v:.8g}") for v in np.ravel(a)] for key, a in flat.items()}
    (HERE / f"{name}.json").write_text(json.dumps(answers | facts) + "\n")


def from_torch() -> None:
    import tempfile

    import torch
    from torch import nn

    class Pixels(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.body = nn.Sequential(nn.Linear(6, 5), nn.ReLU(), nn.Dropout(), nn.Linear(5, 3))

        def forward(self, x: Any) -> Any:
            x = (x.float() / 4 - 0.1307) / 0.3081
            return torch.log_softmax(self.body(x.view(x.size(0), -1)), dim=1)

    def norm(width: int) -> Any:
        layer = nn.BatchNorm1d(width, eps=0.1)
        for tensor in (layer.weight, layer.bias, layer.running_mean, layer.running_var):
            tensor.data.uniform_(0.5, 2)
        return layer

    def chain(*activations: Any) -> Any:
        layers = [part for f in activations for part in (nn.Linear(4, 4), f)]
        for layer in layers[::2]:
            layer.weight.data *= 3
        return nn.Sequential(*layers, nn.Linear(4, 3), nn.Softmax(dim=1))

    torch.manual_seed(0)
    networks = {
        "simple": (chain(nn.ReLU(), nn.Tanh(), nn.LeakyReLU(), nn.Sigmoid(), nn.ELU()), [4]),
        "smooth": (chain(nn.SELU(), nn.GELU(), nn.SiLU(), nn.Mish()), [4]),
        "pixels": (Pixels(), [1, 2, 3]),
        "normalised": (
            nn.Sequential(
                *(nn.Flatten(), norm(6), nn.Linear(6, 5, bias=False), norm(5), nn.ReLU()),
                *(norm(5), nn.Linear(5, 1), nn.Sigmoid()),
            ),
            [2, 3],
        ),
    }
    exporters: dict[str, dict[str, Any]] = {
        "script11": {"dynamo": False, "opset_version": 11, "dynamic_axes": {"x": {0: "rows"}}},
        "script20": {"dynamo": False, "opset_version": 20},
        "dynamo18": {"opset_version": 18, "dynamic_shapes": [{0: "rows"}], "external_data": False},
    }
    for name, (network, shape) in networks.items():
        rows = torch.from_numpy(2 * draw(6, *shape))
        outputs = network.eval()(rows).detach()
        for exporter, options in exporters.items():
            with tempfile.TemporaryDirectory() as folder:
                path = f"{folder}/m.onnx"
                torch.onnx.export(network, (rows,), path, input_names=["x"], **options)
                model = onnx.load(path)
            for value in [*model.graph.value_info, *model.graph.initializer]:
                value.ClearField("metadata_props")
            expected = outputs.exp() if name == "pixels" else outputs
            record(f"torch_{exporter}_{name}", model, rows.numpy(), expected.numpy())


def from_sklearn() -> None:
    from skl2onnx import to_onnx
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler, StandardScaler

    x = draw(60, 4) * 3 + 10
    rows = x[:6]
    names = np.array(["ant", "bee", "cat"])[x[:, :3].argmax(axis=1)]
    small: dict[str, Any] = {"hidden_layer_sizes": [5], "solver": "lbfgs", "max_iter": 8}
    small["random_state"] = 0
    classifiers = {
        "names": (StandardScaler(), "relu", names, True),
        "binary": (MinMaxScaler(), "tanh", np.where(x[:, 0] > 10, 7, -1), True),
        "unzipped": (StandardScaler(), "logistic", x[:, :3].argmax(axis=1) * 10, False),
        "labels": (StandardScaler(), "relu", (x[:, :3] > 10).astype(int), False),
    }
    for name, (scaler, activation, y, zipmap) in classifiers.items():
        fit = make_pipeline(scaler, MLPClassifier(activation=activation, **small)).fit(x, y)
        model = to_onnx(fit, rows, options={"zipmap": zipmap})
        outputs = fit.predict_proba(rows)[:, 1:] if name == "binary" else fit.predict_proba(rows)
        facts: dict[str, Any] = {"task": "multilabel"}
        if y.ndim == 1:
            facts = {"predicted": [str(label) for label in fit.predict(rows)]}
        record(f"sklearn_{name}", model, rows, outputs, **facts)
    for name, kind in {"value": np.float32, "double": np.float64}.items():
        fit = make_pipeline(StandardScaler(), MLPRegressor(**small)).fit(x, x[:, 0] - x[:, 1])
        model = to_onnx(fit, rows.astype(kind))
        record(f"sklearn_{name}", model, rows, fit.predict(rows), task="regress")


def from_helper() -> None:
    import onnxruntime

    nodes: list[Any] = []
    constants: list[Any] = []

    def op(kind: str, *inputs: Any, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                array = np.asarray(value, np.float32 if isinstance(value, float) else None)
                constants.append(numpy_helper.from_array(array, f"const_{len(constants)}"))
            names.append(value if isinstance(value, str) else constants[-1].name)
        nodes.append(helper.make_node(kind, names, [f"{kind}__{len(nodes)}:0"], **attributes))
        return str(nodes[-1].output[0])

    def dense(x: str, inputs: int = 4) -> str:
        return op("Add", op("MatMul", x, draw(inputs, 4)), draw(4))

    x = op("Cast", "input", to=onnx.TensorProto.FLOAT)
    shape = op("Cast", op("Shape", x), to=onnx.TensorProto.INT32)
    count = op("Slice", shape, np.array([0]), np.array([1]), np.array([0]))
    shape = op("Concat", count, np.array([6], np.int32), axis=0)
    x = op("Reshape", x, op("Cast", shape, to=onnx.TensorProto.INT64))
    x = dense(op("Mul", op("Sub", x, draw(1, 6)), 0.25), 6)  # Normalization, Rescaling
    x = op("Relu", op("Add", op("Mul", x, draw(4)), draw(4)))  # BatchNormalization
    x = dense(op("Add", op("Mul", x, draw(4)), draw(4)))
    x = dense(op("Mul", op("Mul", 0.5, x), op("Add", 1.0, op("Erf", op("Mul", x, 0.5**0.5)))))
    erfc = op("Sub", 1.0, op("Erf", op("Mul", op("Neg", x), 0.5**0.5)))
    x = dense(op("Mul", op("Mul", x, 0.5), erfc))
    x = dense(op("Mul", x, op("Sigmoid", x)))
    x = op("Identity", op("Softmax", x, axis=-1))
    graph = helper.make_graph(
        nodes,
        "keras",
        [helper.make_tensor_value_info("input", onnx.TensorProto.UINT8, ["unk__1", 2, 3])],
        [helper.make_tensor_value_info(x, onnx.TensorProto.FLOAT, ["unk__2", 4])],
        constants,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 15)], ir_version=8)
    rows = RNG.integers(0, 8, (6, 2, 3), dtype=np.uint8)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    record("helper_keras", model, rows, session.run(None, {"input": rows})[0])


if __name__ == "__main__":
    {"torch": from_torch, "sklearn": from_sklearn, "helper": from_helper}[sys.argv[1]]()
