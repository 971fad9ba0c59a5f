"""The files in which data goes to the command and comes back.

An array goes as npy and a sparse matrix as npz. A frame goes as ARFF, which says each column's
type and needs no library to write.
"""

import csv
import datetime
import numbers
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from ._command import Run

Array = Any
# A name, an ARFF type, and the cells as they are written.
Column = tuple[str, str, Iterable[str]]

ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})


def is_frame(X: Any) -> bool:
    return hasattr(X, "iloc") and hasattr(X, "columns")


def quoted(value: object) -> str:
    return f'"{str(value).translate(ESCAPES)}"'


def number_column(name: str, values: Array) -> Column:
    return name, "numeric", map(str, values.tolist())


def text_column(name: str, texts: Iterable[str]) -> Column:
    return name, "string", map(quoted, texts)


def frame_column(name: str, series: Any) -> Column:
    missing = series.isna().to_numpy()
    if series.dtype == object and not missing.all():
        series = with_type_of_values(series)
    kind = "O" if series.dtype.name == "category" else series.dtype.kind
    if kind == "c":
        raise ValueError(f'column "{name}" holds complex numbers; give their parts as two columns')
    if kind == "m":  # in days, as the command reads any duration
        series, kind = series / np.timedelta64(1, "D"), "f"
    if kind == "M":
        series = series.astype("datetime64[s]") if "date32" in series.dtype.name else series
        utc = series.dt.tz_convert(None) if series.dt.tz else series
        arff_type, cells = "date", np.datetime_as_string(utc.to_numpy("datetime64[us]")).tolist()
    elif kind in "iuf":
        arff_type, cells = "numeric", map(str, series.tolist())
    else:
        arff_type, cells = "string", map(quoted, series.tolist())
    return name, arff_type, ("?" if gap else cell for gap, cell in zip(missing, cells, strict=True))


def with_type_of_values(series: Any) -> Any:
    """Return a column of objects as numbers, dates or durations, if all its values are."""
    import pandas  # it is there, since a frame is

    types = {type(value) for value in series.dropna()}
    if bool not in types and all(issubclass(t, numbers.Number) for t in types):
        return pandas.to_numeric(series.where(series.notna()))
    if all(issubclass(t, datetime.date) for t in types):
        return pandas.to_datetime(series, utc=True)
    if all(issubclass(t, datetime.timedelta) for t in types):
        return pandas.to_timedelta(series)
    return series


def write_table(run: Run, name: str, columns: list[Column]) -> None:
    head = [f"@attribute {quoted(column)} {kind}" for column, kind, _ in columns]
    head = [f"@relation {name}", *head, "@data"]
    run.first_lines[name] = len(head) + 1
    rows = zip(*(cells for _, _, cells in columns), strict=True)
    with (run.folder / name).open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in head)
        file.writelines(f"{','.join(row)}\n" for row in rows)


def write_inputs(run: Run, X: Any, names: list[str] | None) -> None:
    """Write the file X. Names are those of an array's columns, if the model knows them."""
    if is_frame(X):
        write_table(run, "X", [frame_column(str(name), series) for name, series in X.items()])
    elif names and not scipy.sparse.issparse(X):
        write_table(run, "X", [number_column(*pair) for pair in zip(names, X.T, strict=True)])
    else:
        with (run.folder / "X").open("wb") as file:
            if scipy.sparse.issparse(X):
                scipy.sparse.save_npz(file, X, compressed=False)
            else:
                np.save(file, X)


def read_table(path: Path) -> tuple[list[str], Array]:
    """Return a CSV file's header, and its cells as an array of texts."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    return header, np.array(rows, dtype=object).reshape(len(rows), len(header))
