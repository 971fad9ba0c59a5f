"""Record SciPy's p-values for some pairs of counts: twice the smaller one-sided one."""

import json
from pathlib import Path

from scipy.stats import fisher_exact

cases = []
for a, rows_a, b, rows_b in [
    (0, 10, 0, 10),
    (1, 1, 0, 1),
    (3, 12, 9, 14),
    (9, 14, 3, 12),
    (0, 8000, 3, 50),
    (50, 100, 100, 200),
    (4000, 8000, 2_600_000, 5_000_000),
    (7990, 8000, 900, 1000),
]:
    table = [[a, rows_a - a], [b, rows_b - b]]
    tails = [fisher_exact(table, alternative=side).pvalue for side in ("less", "greater")]
    cases.append({"A": a, "RowsA": rows_a, "B": b, "RowsB": rows_b, "P": min(1.0, 2 * min(tails))})
Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
