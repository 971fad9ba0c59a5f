"""The tests drive the installed wheel, or the command that MLP_COMMAND names."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def orders():
    """A frame with every type of column, and a price that depends on each."""
    r, n = np.random.default_rng(0), 400
    frame = pd.DataFrame(
        {
            "size, net": r.normal(size=n),
            "code": r.choice(["1", "01", "NA", 'say "hi",\n\\n'], n),
            "grade": pd.Categorical(r.choice([10, 20, 30], n)),
            "count": pd.array(r.integers(0, 9, n), dtype="Int64"),
            "rush": r.random(n) < 0.5,
            "day": pd.Timestamp("2024-01-01", tz="Asia/Tokyo")
            + pd.to_timedelta(r.integers(0, 300, n), "D"),
            "wait": pd.to_timedelta(r.integers(0, 600, n), "min"),
            "remark": [
                " ".join(r.choice(["good", "bad", "so", "it", "was", "a", "day"], 6))
                for _ in range(n)
            ],
        },
        index=np.arange(n) * 7,
    )
    price = (
        frame["size, net"]
        + frame["code"].map({"1": 0, "01": 2, "NA": 4}).fillna(1)
        + (frame["grade"] == 20) * 2
        + frame["rush"]
        + frame["day"].dt.dayofyear / 150
        + frame["wait"].dt.total_seconds() / 18000
        + frame["remark"].str.count("good")
    )
    frame.loc[frame.index[::9], "count"] = pd.NA
    return frame, price.astype(float).rename("price")
