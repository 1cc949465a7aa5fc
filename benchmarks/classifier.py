"""LearnedKNNClassifier beside an RBF SVM on R8, on one thread, and with ten times the rows.

`classifier.py choose` repeats the choice of both models' parameters, which reads no test row.
`classifier.py serve` times only a saved classifier.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from harness import launch, peak_mb, publish, report
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import ParameterGrid, train_test_split
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import knnlab
from knnlab import LearnedKNNClassifier
from knnlab.data import store
from knnlab.data.prepare.terms import stemmer
from knnlab.evaluate.classifiers import predict_points
from knnlab.evaluate.holdouts import Holdout

MODELS = {"LearnedKNNClassifier": LearnedKNNClassifier, "SVC": SVC}
# Rows have length 1, so m is near 2, and an SVC's gamma is about half of ours for the same kernel.
GRIDS = {
    "LearnedKNNClassifier": {
        "n_neighbors": [50, 100, 200, 400],
        "gamma": [0.25, 0.5, 1, 2],
        "ridge": [0.01, 0.03, 0.1, 0.3],
    },
    "SVC": {"C": [0.3, 1, 3, 10, 30, 100, 300, 1000], "gamma": [2.0**p for p in range(-6, 2)]},
}
# What `choose` printed, in its one run, before any test row was scored. The accuracies on the
# held-out fifth were .9608 and .9626. Our gamma and ridge lie on edges of their grid.
CHOSEN = {
    "LearnedKNNClassifier": {"n_neighbors": 200, "gamma": 2, "ridge": 0.01},
    "SVC": {"C": 100, "gamma": 0.25},
}


def r8(part: str) -> tuple[list[str], np.ndarray]:
    lines = Path(os.environ["KNNLAB_DATA"], "r8", f"{part}.txt").read_text().splitlines()
    labels, texts = zip(*(line.split("\t") for line in lines), strict=True)
    return list(texts), np.array(labels)


def as_terms(train: list[str], y_train: np.ndarray, test: list[str], y_test: np.ndarray) -> Holdout:
    """Snowball stems, stop words included, as (1 + log tf) · idf in rows of length 1."""
    stem = cache(stemmer("english"))
    terms = TfidfVectorizer(analyzer=lambda text: map(stem, text.split()), sublinear_tf=True)
    return Holdout(terms.fit_transform(train), y_train, terms.transform(test), y_test)


def choose() -> None:
    """Each model's 64 points on one fifth of the training rows. Of equals, the first wins."""
    texts, y = r8("train")
    train, held, y_train, y_held = train_test_split(
        texts, y, test_size=0.2, random_state=0, stratify=y
    )
    data = as_terms(train, y_train, held, y_held)
    for name, grid in GRIDS.items():
        points = list(ParameterGrid(grid))
        if name == "SVC":
            predicted = svc_predictions(points, data)
        else:
            predicted = [p.predicted for p in predict_points(MODELS[name], points, data)]
        accuracies = [np.mean(own == y_held) for own in predicted]
        for point, accuracy in zip(points, accuracies, strict=True):
            print(f"{name} {point}: {accuracy:.4f}")
        print(f"Chosen: {points[np.argmax(accuracies)]}, with {max(accuracies):.4f}")


def svc_predictions(points: list[dict[str, float]], data: Holdout) -> list[np.ndarray]:
    """An RBF SVC's at each point. One kernel matrix serves every C, which saves minutes."""
    found = {}
    for gamma in {point["gamma"] for point in points}:
        K, K_held = (rbf_kernel(X, data.X_train, gamma) for X in (data.X_train, data.X_test))
        for C in {point["C"] for point in points}:
            found[C, gamma] = SVC(C=C, kernel="precomputed").fit(K, data.y_train).predict(K_held)
    return [found[point["C"], point["gamma"]] for point in points]


def tenfold(data: Holdout) -> Holdout:
    """Generated training rows: ten copies of each, which lose a random fifth of their terms."""
    X = sparse.vstack([data.X_train] * 10, format="csr")
    X.data *= np.random.default_rng(0).random(X.nnz) >= 0.2
    X.eliminate_zeros()
    return data._replace(X_train=normalize(X), y_train=np.tile(data.y_train, 10))


def fit_and_predict(file: str, name: str) -> None:
    data, model = store.load(Path(file)), MODELS[name](**CHOSEN[name])
    few = slice(None, None, 100)
    model.fit(data.X_train[few], data.y_train[few]).predict(data.X_test[:1])  # loads the kernels
    before = peak_mb()

    def answer(predicted: np.ndarray) -> dict[str, float]:
        found = {"accuracy": np.mean(predicted == data.y_test), "added_mb": peak_mb() - before}
        if name != "SVC":
            found["fit_ms"] = median_ms(lambda _: model.fit(data.X_train, data.y_train), range(5))
        return found

    report(lambda: model.fit(data.X_train, data.y_train).predict(data.X_test), answer, 3)


def serve() -> str:
    """From the text of one new document to its class and reasons, with a loaded classifier."""
    texts, y = r8("train")
    model = LearnedKNNClassifier(**CHOSEN["LearnedKNNClassifier"])
    fitted = knnlab.fit_classifier(pd.DataFrame({"text": texts, "label": y}), model, quiet=True)
    with TemporaryDirectory() as folder:
        fitted.save(file := Path(folder, "r8.knnlab"))
        megabytes, load_ms = file.stat().st_size / 1e6, median_ms(knnlab.load, [file] * 5)
        loaded = knnlab.load(file)
    first, *later = times_ms(lambda text: loaded.predict([text], explain=True), r8("test")[0][:501])
    median, high = np.percentile(later, [50, 95])
    return (
        f"A saved classifier of {megabytes:.1f} MB loads in {load_ms:.0f} ms. One explained "
        f"prediction takes {median:.1f} ms, with {high:.1f} ms as the 95th percentile, for under "
        f"20: {'met' if median < 20 else 'MISSED'}. The first takes {first:.0f} ms."
    )


def median_ms(work: Callable[[Any], Any], arguments: Any) -> float:
    return float(np.median(times_ms(work, arguments)))


def times_ms(work: Callable[[Any], Any], arguments: Any) -> list[float]:
    times = []
    for argument in arguments:
        started = time.process_time()
        work(argument)
        times.append(1000 * (time.process_time() - started))
    return times


def main() -> None:
    data, ours = as_terms(*r8("train"), *r8("test")), "LearnedKNNClassifier"
    cases = [("R8", data, "SVC"), ("R8", data, ours), ("generated", tenfold(data), ours)]
    runs, rows = [], []
    with TemporaryDirectory() as folder:
        for label, split, name in cases:
            store.save(file := Path(folder, "split"), split)
            run = launch(sys.executable, "classifier.py", file, name)
            runs.append(run | run["answer"])
            figures = f"{run['seconds']:.2f}", f"{run['mb']:,.0f}", f"{runs[-1]['accuracy']:.4f}"
            rows.append([name, label, f"{len(split.y_train):,}", *figures])
    svc, plain, large = runs
    speed = svc["seconds"] / plain["seconds"]
    time_growth, memory_growth = (large[key] / plain[key] for key in ("seconds", "mb"))
    targets = {
        f"{speed:.1f} times as fast as the SVC, for at least 3": speed >= 3,
        "No lower accuracy than the SVC's": plain["accuracy"] >= svc["accuracy"],
        f"Time grows {time_growth:.1f} times, for at most 12": time_growth <= 12,
        f"Memory grows {memory_growth:.1f} times, for at most 12": memory_growth <= 12,
    }
    notes = [f"{target}: {'met' if is_met else 'MISSED'}." for target, is_met in targets.items()]
    notes += [
        f"Beyond the libraries and the data, the peak is {plain['added_mb']:.0f} MB on R8 and "
        f"{large['added_mb']:.0f} MB on the generated rows.",
        f"On R8 a fit takes {plain['fit_ms']:.1f} ms.",
        serve(),
    ]
    header = ["model", "training data", "rows", "CPU seconds", "MB", "accuracy"]
    publish("classifier.md", header, rows, notes)


if __name__ == "__main__":
    if sys.argv[1:] == ["choose"]:
        choose()
    elif sys.argv[1:] == ["serve"]:
        print(serve())
    elif sys.argv[1:]:
        fit_and_predict(*sys.argv[1:])
    else:
        main()
