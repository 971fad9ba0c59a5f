"""ONNX Runtime, with inputs and outputs bound beforehand so that a call copies nothing."""

from typing import Any

import numpy as np
import onnxruntime
from job import Job, Work
from onnx import TensorProto, helper, numpy_helper

OPERATORS = {"relu": "Relu", "sigmoid": "Sigmoid", "tanh": "Tanh"}
# Parts that stay in cache can be faster than all rows at once.
PART_ROWS = (256, 2048)
TOLERANCE = 1e-4


def about() -> str:
    return f"{onnxruntime.__version__}; no BLAS: its own MLAS kernels for this processor"


def forms(job: Job) -> dict[str, Work]:
    session = open_session(job)
    if job.task == "one-row":
        return {"bound buffers": predictor(job, session, 1, 1)}
    sizes = [size for size in PART_ROWS if size < job.rows] + [job.rows]
    return {f"{size} rows a call": predictor(job, session, job.rows, size) for size in sizes}


def open_session(job: Job) -> Any:
    nodes, constants, params = [], [], job.params()
    for i, (weights, biases) in enumerate(params):
        constants.append(numpy_helper.from_array(weights, f"w{i}"))
        constants.append(numpy_helper.from_array(biases, f"b{i}"))
        operator = "Softmax" if i == len(params) - 1 else OPERATORS[job.activation]
        nodes.append(helper.make_node("Gemm", [f"h{i}", f"w{i}", f"b{i}"], [f"z{i}"]))
        nodes.append(helper.make_node(operator, [f"z{i}"], [f"h{i + 1}"]))
    first, last = (
        helper.make_tensor_value_info(f"h{i}", TensorProto.FLOAT, ["rows", job.layers[i]])
        for i in (0, len(params))
    )
    graph = helper.make_graph(nodes, "mlp", [first], [last], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = job.threads
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


def predictor(job: Job, session: Any, rows: int, size: int) -> Work:
    """Return the work of predicting the first rows, size at a call, if its answers are ours."""
    x, out = job.inputs()[:rows], np.zeros((rows, job.layers[-1]), "float32")
    wrap, bindings = onnxruntime.OrtValue.ortvalue_from_numpy, []
    for at in range(0, rows, size):
        binding = session.io_binding()
        binding.bind_ortvalue_input("h0", wrap(x[at : at + size]))
        binding.bind_ortvalue_output(session.get_outputs()[0].name, wrap(out[at : at + size]))
        bindings.append(binding)
    run, options = session.run_with_iobinding, onnxruntime.RunOptions()

    def work(repeats: int, _keep_alive: object = (x, out)) -> None:
        for binding in bindings * repeats:
            run(binding, options)

    work(1)
    np.testing.assert_allclose(
        job.read(job.task), out.ravel(), 0, TOLERANCE, err_msg="mlp and ONNX Runtime disagree"
    )
    return work
