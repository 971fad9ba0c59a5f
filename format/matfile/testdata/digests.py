"""Record what SciPy reads from MAT-files: python digests.py FOLDER > digests.txt.

A line holds a file, a variable, its shape, and a digest of its numbers as
row-major float64, a digest of its text, or "other".
"""

import hashlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def describe(name: str, value: Any) -> Iterator[str]:
    if scipy.sparse.issparse(value):
        value = value.toarray()
    shape = "x".join(map(str, value.shape))
    if value.dtype.kind in "biuf":
        yield f"{name} {shape} {digest(value.astype('<f8').tobytes(order='C'))}"
    elif value.dtype.kind == "U":
        text = "\n".join(row.rstrip(" ") for row in value)
        yield f"{name} text {digest(text.encode())}"
    else:
        yield f"{name} - other"
        if type(value) is np.ndarray and value.size == 1:
            for field in value.dtype.names or ():
                yield from describe(f"{name}.{field}", value.flat[0][field])


def main() -> None:
    for path in sorted(Path(sys.argv[1]).glob("*.mat")):
        if scipy.io.matlab.matfile_version(str(path))[0] == 2:  # HDF5
            continue
        for name, value in scipy.io.loadmat(path).items():
            if not name.startswith("__"):
                for line in describe(name, value):
                    print(path.name, line)


if __name__ == "__main__":
    main()
