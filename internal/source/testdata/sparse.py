"""Writes one sparse matrix in each of SciPy's formats. Its entries are in sparse_test.go."""

from pathlib import Path

import scipy.io
import scipy.sparse

HERE = Path(__file__).parent
ENTRIES = ([1.5, 2.0, -3.0, 0.25, 0.25], ([0, 2, 0, 2, 2], [2999, 0, 7, 41, 41]))
MATRIX = scipy.sparse.coo_array(ENTRIES, shape=(3, 3000))

for kind in ("coo", "csr", "csc", "dia"):
    scipy.sparse.save_npz(HERE / f"sparse_{kind}.npz", MATRIX.asformat(kind, copy=True))
scipy.io.savemat(HERE / "sparse.mat", {"X": MATRIX.tocsc(), "y": [0, 1, 1]}, do_compression=True)
scipy.io.savemat(HERE / "sparse4.mat", {"X": MATRIX.tocsc(), "y": [0, 1, 1]}, format="4")
