"""scikit-learn's MLPClassifier in float32, without its checks of the input."""

import warnings

import sklearn
from job import RATE, Job, Work
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_info


def about() -> str:
    blas = {
        f"{i['internal_api']} {i['version']} {i.get('architecture', '')}"
        for i in threadpool_info()
        if i["user_api"] == "blas"
    }
    return f"{sklearn.__version__}; BLAS: {', '.join(sorted(blas))}"


def forms(job: Job) -> dict[str, Work]:
    if not job.is_plain():
        return {}
    warnings.simplefilter("ignore", ConvergenceWarning)
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    x, y, classes = job.inputs(), job.labels(), job.layers[-1]
    model = MLPClassifier(
        job.layers[1:-1],
        activation={"sigmoid": "logistic"}.get(job.activation, job.activation),
        alpha=0,
        learning_rate_init=RATE,
        max_iter=1,
        n_iter_no_change=10**9,
        warm_start=True,
        random_state=0,
    )
    model.fit(x[:classes], y[:classes])  # a row of each class, to make room for the weights
    model.coefs_, model.intercepts_ = map(list, zip(*job.params(), strict=True))

    def work(epochs: int) -> float:
        model.batch_size, model.max_iter = job.batch, epochs
        return float(model.fit(x, y).loss_)

    return {"float32": work}
