"""Prints, as JSON, what exported .safetensors files predict for the rows in FILE.rows."""

import json
import sys

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import nn

FUNCTIONS = {
    "relu": nn.ReLU(),
    "tanh": nn.Tanh(),
    "sigmoid": nn.Sigmoid(),
    "softmax": nn.Softmax(1),
    "squared": nn.Identity(),
    "poisson": torch.exp,
}

for path in sys.argv[1:]:
    state = load_file(path)
    with safe_open(path, "pt") as file:
        facts = json.loads(file.metadata()["mlp"])
    network = nn.Sequential()
    for n in range(sum(name.endswith("weight") for name in state)):
        if n > 0:
            network.append(FUNCTIONS[facts["activation"]])
        outputs, inputs = state[f"{2 * n}.weight"].shape
        network.append(nn.Linear(inputs, outputs, bias=f"{2 * n}.bias" in state))
    network.load_state_dict(state)
    x = torch.from_numpy(np.loadtxt(path + ".rows", dtype=np.float32, ndmin=2))
    print(json.dumps(FUNCTIONS[facts["loss"]](network(x)).flatten().tolist()))
