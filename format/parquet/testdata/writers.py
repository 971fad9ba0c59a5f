"""Write one frame as CSV, and as Parquet by fastparquet, DuckDB and Polars."""

import duckdb
import fastparquet
import numpy as np
import pandas as pd
import polars as pl

ROWS = 40
random = np.random.default_rng(0)
frame = pd.DataFrame(
    {
        "signed": random.integers(-(2**31), 2**31, ROWS).astype("i4"),
        "unsigned": random.integers(2**31, 2**32, ROWS).astype("u4"),
        "flag": np.arange(ROWS) > 12,
        "text": pd.Series([f"é{i}" if i % 5 else None for i in range(ROWS)], dtype=object),
        "plan": pd.Categorical(random.choice(["free", "pro"], ROWS)),
        "stamp": pd.to_datetime(random.integers(0, 2 * 10**9, ROWS) * 10**9, unit="ns"),
    }
)
frame.to_csv("writers.csv", index=False)
fastparquet.write("writer_fastparquet.parquet", frame, compression="LZ4", times="int96")
duckdb.sql("copy frame to 'writer_duckdb.parquet' (parquet_version V2)")
pl.read_parquet("writer_duckdb.parquet").write_parquet("writer_polars.parquet")

waits = pd.DataFrame({"wait": pd.to_timedelta(["36h", "6h"]).as_unit("ns")})
fastparquet.write("wait_fastparquet.parquet", waits)
duckdb.sql("copy waits to 'wait_duckdb.parquet'")
waits.astype("timedelta64[ms]").to_parquet("wait_pyarrow.parquet", engine="pyarrow")
