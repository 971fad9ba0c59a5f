"""Writes the PyTorch files that the tests import, and PyTorch's answers for them.

Run it in this folder.
"""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

torch.manual_seed(0)
rows = torch.randn(4, 3)
widths = [3, 4, 4, 4, 4, 4, 2]  # six layers, so that one is numbered 10
modules: list[nn.Module] = []
for i in range(6):
    linear = nn.Linear(widths[i], widths[i + 1], bias=i != 2)
    nn.init.normal_(linear.weight, std=0.7)
    modules += [linear, nn.Tanh()]
network = nn.Sequential(*modules[:-1])

answers = {"rows": rows.flatten().tolist()}
for name in ["float64", "float32", "float16", "bfloat16"]:
    save_file(network.to(getattr(torch, name)).state_dict(), f"{name}.safetensors")
    answers[name] = network.float()(rows).softmax(1).flatten().tolist()
Path("torch.json").write_text(json.dumps(answers) + "\n")

normed = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Linear(4, 2))
save_file(normed.state_dict(), "batchnorm.safetensors")
