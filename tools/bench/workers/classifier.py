"""The usual way to score a classifier from a file."""

import pandas
from sklearn import metrics

from bench.workers import Stopwatch


def evaluate(stopwatch: Stopwatch, path: str) -> float:
    with stopwatch:
        table = pandas.read_csv(path)
        y_true, scores = table["truth"].to_numpy(), table["score"].to_numpy()
        metrics.confusion_matrix(y_true, scores >= 0.5)
        metrics.average_precision_score(y_true, scores)
        return float(metrics.roc_auc_score(y_true, scores))
