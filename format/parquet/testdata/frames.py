"""Write one frame as CSV and as Parquet in several ways, and some odd files."""

import datetime
import uuid
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

stamps = pd.to_datetime(["2024-01-31 12:30:05", None, "1969-12-31 00:00:00"] * 4)
frame = pd.DataFrame(
    {
        "double": [1.234, None, -2.5e-7] * 4,
        "single": np.array([0.1, np.nan, 3] * 4, "f4"),
        "count": pd.array([-7, None, 2**40] * 4, "Int64"),
        "unsigned": np.array([0, 2**32 - 1, 5] * 4, "u4"),
        "flag": [True, False, None] * 4,
        "région": ["EU", "NA", None] * 4,
        "plan": pd.Categorical(["pro", "None", "a,\nb"] * 4),
        "zip": ["00501", "12E3", "99950"] * 4,
        "price": [Decimal("1.234"), None, Decimal("-19.990")] * 4,
        "day": [datetime.date(2024, 2, 29), None, datetime.date(1950, 3, 1)] * 4,
        "stamp": stamps,
        "zoned": stamps.tz_localize("Asia/Kolkata"),
        "label": [1, 0, 1] * 4,
    },
    index=[f"row{i}" for i in range(12)],
)
frame.to_csv("frame.csv")
ways: dict[str, dict[str, Any]] = {
    "snappy": {},
    "zstd": {"compression": "zstd", "data_page_version": "2.0", "row_group_size": 7},
    "gzip": {"compression": "gzip", "use_deprecated_int96_timestamps": True},
    "brotli": {"compression": "brotli", "store_decimal_as_integer": True},
    "lz4": {"compression": "lz4", "coerce_timestamps": "ms"},
    "plain": {
        "compression": None,
        "use_dictionary": False,
        "column_encoding": {"count": "DELTA_BINARY_PACKED", "zip": "DELTA_BYTE_ARRAY"},
    },
}
for name, options in ways.items():
    frame.to_parquet(f"frame_{name}.parquet", **options)

odd = {
    "list": [[1, 2], []],
    "id": pa.array([2**63 + 1, 2**53 + 1], pa.uint64()),
    "record": [{"a": 1, "b": 2}, None],
    "half": np.array([0.5, -2], "f2"),
    "clock": [datetime.time(9, 30), None],
    "uuid": pa.array([uuid.UUID(int=255).bytes, None], pa.uuid()),
    "bytes": [b"text", b"\xff"],
    "nothing": [None, None],
}
pq.write_table(pa.table(odd), "odd.parquet")
pd.DataFrame({"a": [5, 6]}, pd.RangeIndex(10, 14, 2, name="key")).to_parquet("range.parquet")
pd.DataFrame({"a": pd.array([], "Int64")}).to_parquet("empty.parquet")
pq.write_table(
    pa.table({"a": np.zeros(1 << 26, "i1")}),
    "bomb.parquet",
    row_group_size=1 << 26,
    max_rows_per_page=1 << 26,
    data_page_size=1 << 30,
)
