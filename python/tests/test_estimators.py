import os
import pickle
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn import neural_network
from sklearn.datasets import load_iris
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlp import MLPClassifier, MLPRegressor, MLPWarning
from mlp._command import executable

pytestmark = pytest.mark.filterwarnings("ignore::mlp.MLPWarning")
IRIS = load_iris(return_X_y=True)


def test_a_frame_keeps_its_types(orders, tmp_path):
    X, y = orders
    model = MLPRegressor().fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > 0.85
    assert list(model.feature_names_in_) == list(X.columns)
    model.save(tmp_path / "m.mlp")
    about = subprocess.check_output([executable(), "inspect", tmp_path / "m.mlp"], text=True)
    types = [line[9:].split()[0] for line in about.splitlines()[-8:]]
    assert types == [
        "number",
        "category",
        "category",
        "number",
        "category",
        "date",
        "number",
        "text",
    ]
    assert '"01", "1", "NA"' in about
    for twin in MLPRegressor.load(tmp_path / "m.mlp"), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(twin.predict(X), model.predict(X))
    np.testing.assert_array_equal(model.predict(X.astype(object)), model.predict(X))


def test_explanations_and_intervals_are_frames(orders):
    X, y = orders
    model = MLPRegressor().fit(X[:300], y[:300])
    why = model.explain(X[300:305])
    assert list(why.index) == list(X.index[300:305])
    np.testing.assert_allclose(
        why.base + why.filter(like="why_").sum(axis=1), model.predict(X[300:305]), 1e-5
    )
    bounds = model.predict_interval(X[300:], 0.8)
    assert 0.65 < y[300:].between(bounds.lower, bounds.upper).mean() < 0.97
    why = MLPClassifier().fit(*IRIS).explain(IRIS[0][:1], of=2)
    assert why.prediction[0] == 0 and why.output[0] < -2


@pytest.mark.parametrize(
    "classes",
    [
        [-1, 3, 10],
        [1.0, 2.0, 5.0],
        ["10", "9", "NA"],
        ["", " a", "a"],
        ["1", "1.0", "01"],
        ["=x", "p,q", "é"],
        ["?", "nan", "1e3"],
    ],
)
def test_labels_come_back_as_they_went_in(classes):
    X, y = IRIS[0], np.array(classes)[IRIS[1]]
    model = MLPClassifier().fit(X, y)
    assert model.predict(X).dtype == y.dtype and model.score(X, y) > 0.95
    assert list(model.classes_) == sorted(classes)
    np.testing.assert_array_equal(
        model.classes_[model.predict_proba(X).argmax(1)], model.predict(X)
    )


@pytest.mark.parametrize("y", [IRIS[1] * 5, IRIS[1] == 1, load_iris().target_names[IRIS[1]]])
def test_a_loaded_classifier_has_the_same_classes(y, tmp_path):
    model = MLPClassifier().fit(IRIS[0], y)
    model.save(tmp_path / "m")
    loaded = MLPClassifier.load(tmp_path / "m")
    np.testing.assert_array_equal(loaded.predict(IRIS[0]), model.predict(IRIS[0]), strict=True)
    np.testing.assert_array_equal(loaded.predict_proba(IRIS[0]), model.predict_proba(IRIS[0]))
    with pytest.raises(ValueError, match=r"MLPClassifier\.load"):
        MLPRegressor.load(tmp_path / "m")


# With no hidden layer the objective has one minimum, which both must find.
@pytest.mark.parametrize("targets", [1, 2])
def test_alpha_and_weights_mean_what_they_do_in_scikit_learn(targets):
    r = np.random.default_rng(1)
    X = r.normal(size=(200, 4))
    y = X @ r.normal(size=(4, targets)) + r.normal(size=(200, targets))
    weights = np.tile([0.5, 1.5], 100)
    settings = {"hidden_layer_sizes": (), "solver": "lbfgs", "alpha": 50}
    for name, target in ("MLPRegressor", y.squeeze()), ("MLPClassifier", (y > 0).sum(axis=1)):
        theirs = getattr(neural_network, name)(**settings, tol=1e-9, random_state=0)
        if target.ndim > 1:
            # Its loss is a mean over the targets but its gradient a sum, so its L-BFGS stops short.
            # Ridge gives the point where that gradient is zero.
            theirs = Ridge(alpha=settings["alpha"])
        theirs.fit(X, target, weights)
        ours = globals()[name](**settings).fit(X, target, weights)
        method = "predict_proba" if name == "MLPClassifier" else "predict"
        np.testing.assert_allclose(getattr(ours, method)(X), getattr(theirs, method)(X), atol=2e-3)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_alpha_follows_the_batch_as_in_scikit_learn():
    X = np.random.default_rng(2).normal(size=(400, 3))
    settings = {
        "hidden_layer_sizes": (),
        "solver": "sgd",
        "alpha": 20,
        "batch_size": 50,
        "tol": 0,
        "n_iter_no_change": 999,
    }
    theirs = neural_network.MLPRegressor(**settings, random_state=0).fit(X, X[:, 0])
    np.testing.assert_allclose(
        MLPRegressor(**settings).fit(X, X[:, 0]).predict(X), theirs.predict(X), atol=0.02
    )


def test_wide_sparse_rows_with_weights():
    r = np.random.default_rng(3)
    y = r.integers(0, 2, 600)
    columns = np.column_stack([y, r.integers(2, 200_000, (600, 3))]).ravel()
    X = scipy.sparse.csr_matrix((np.ones(2400), columns, np.arange(601) * 4), (600, 200_000))
    assert MLPClassifier().fit(X[:400], y[:400], 1 + y[:400]).score(X[400:].tocsc(), y[400:]) > 0.95


def test_it_works_in_pipelines_and_parallel_searches():
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(max_iter=60, learning_rate_init=0.01))
    search = GridSearchCV(pipeline, {"mlpclassifier__alpha": [1e-4, 1e4]}, cv=2, n_jobs=2).fit(
        *IRIS
    )
    assert search.best_params_ == {"mlpclassifier__alpha": 1e-4}
    assert cross_val_score(MLPClassifier(), *IRIS, cv=2).mean() > 0.9


def test_a_warm_start_goes_on_from_the_last_fit():
    model = MLPClassifier(max_iter=5, batch_size=10, warm_start=True)
    first = model.fit(*IRIS).loss_curve_
    assert model.fit(*IRIS).loss_curve_[0] < first[-1] < first[0]


def test_a_warm_start_keeps_its_classes():
    X, y = np.arange(90.0).reshape(-1, 1) / 90, np.arange(90) // 30
    model = MLPClassifier(max_iter=5, warm_start=True).fit(X, y).fit(X[30:], y[30:])
    assert model.classes_.tolist() == [0, 1, 2]
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1, atol=1e-6)
    with pytest.raises(ValueError, match=r"new classes \[3\]"):
        model.fit(X, y + 1)


@pytest.mark.parametrize("classes", [["no", "thé "], ["0", "1"], ["'a'", "'b'"], [0, 1]])
def test_labels_come_back_from_a_file(classes, tmp_path):
    X = np.arange(40.0).reshape(-1, 1)
    MLPClassifier(max_iter=1).fit(X, classes * 20).save(tmp_path / "m")
    assert MLPClassifier.load(tmp_path / "m").classes_.tolist() == classes


def test_a_frame_of_text_may_have_numbers_for_names():
    X = pd.DataFrame({0: ["a", "b", "c", "d"] * 30, 1: np.arange(120) % 7})
    assert MLPClassifier().fit(X, X[0] == "b").score(X, X[0] == "b") == 1


def test_an_option_may_be_a_sequence():
    X, y = np.arange(40.0).reshape(-1, 1), [0, 1] * 20
    by_option = MLPClassifier(max_iter=1, options={"hidden": [8, 4]}).fit(X, y)
    assert by_option.model_ == MLPClassifier((8, 4), max_iter=1).fit(X, y).model_


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"tol": 1e-4}, "tol must be"),
        ({"solver": "sgd", "learning_rate": "adaptive"}, "learning_rate must be"),
        ({"learning_rate_init": -1}, "learning_rate_init"),
        ({"activation": "swish"}, "activation"),
        ({"options": {"colour": 1}}, 'option "colour"'),
    ],
)
def test_what_is_wrong_is_refused_by_name(settings, words):
    with pytest.raises(ValueError, match=words) as error:
        MLPClassifier(**settings).fit(*IRIS)
    assert "--" not in str(error.value)


def test_notices_are_warnings_in_pythons_words_and_their_advice_works(orders):
    X, y = orders
    X = X[["size, net", "code"]].assign(same=1.5)
    with pytest.warns(MLPWarning, match='options={"use": "same"} keeps it') as caught:
        model = MLPRegressor(effort=0.1).fit(X, y)
    assert caught[0].filename == __file__
    assert "why_same" in MLPRegressor(effort=0.1, options={"use": "same"}).fit(X, y).explain(X[:1])
    with pytest.warns(MLPWarning, match='"new" at row 2 of X'):
        model.predict(pd.concat([X[:2], X[:1].assign(code="new")]))


@pytest.mark.skipif(os.name == "nt", reason="it sends SIGINT")
def test_a_long_fit_shows_progress_and_an_interrupt_leaves_nothing(tmp_path):
    fit = (
        "import mlp, numpy, signal\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job ignores it
        "mlp.MLPRegressor(max_iter=10**6).fit(numpy.eye(900), range(900))"
    )
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-c", fit], env=environment, stderr=subprocess.PIPE, start_new_session=True
    ) as python:
        assert b"epoch" in python.stderr.read(40)
        python.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in python.stderr.read()
    time.sleep(0.1)
    with pytest.raises(ProcessLookupError):
        os.killpg(python.pid, 0)
    assert not list(tmp_path.iterdir())
