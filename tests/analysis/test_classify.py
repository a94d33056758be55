"""`boxeval classify` against scikit-learn and hand-computed values."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression


def approx_exact(value):
    return pytest.approx(value, abs=1e-12)


def format_csv(**columns):
    rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows])


def run_classify(boxeval, *options, **columns):
    return boxeval.report("classify", *options, stdin=format_csv(**columns))


def compute_binary_metrics(y_true, predicted, scores):
    tn, fp, fn, tp = metrics.confusion_matrix(y_true, predicted).ravel()
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(y_true, predicted, average="binary")
    specificity = metrics.recall_score(y_true, predicted, pos_label=0)
    return (
        {"tp": tp, "fn": fn, "fp": fp, "tn": tn, "accuracy": metrics.accuracy_score(y_true, predicted)}
        | {"precision": precision, "recall": recall, "f1": f1, "specificity": specificity}
        | {"fpr": 1 - specificity, "fnr": 1 - recall, "fdr": 1 - precision}
        | {"roc_auc": metrics.roc_auc_score(y_true, scores)}
        | {"average_precision": metrics.average_precision_score(y_true, scores)}
    )


def make_tied_scores(seed, decimals, count=600):
    rng = np.random.default_rng(seed)
    y_true = (rng.random(count) < 0.3).astype(int)
    return y_true, np.clip(rng.normal(0.35 + 0.3 * y_true, 0.25), 0, 1).round(decimals)


@pytest.fixture(scope="module")
def digits():
    pixels, labels = load_digits(return_X_y=True)
    return pixels[:300] / 16, labels[:300], pixels[300:] / 16, labels[300:]


@pytest.mark.parametrize("decimals", [1, 2, 17])
def test_tied_scores_match_scikit_learn(boxeval, decimals):
    y_true, scores = make_tied_scores(decimals, decimals)
    expected = compute_binary_metrics(y_true, scores >= 0.5, scores) | {"threshold": 0.5}
    assert run_classify(boxeval, truth=y_true, score=scores)["metrics"] == approx_exact(expected)


def test_binary_digit_classification_matches_scikit_learn(boxeval, digits):
    train_pixels, train_labels, test_pixels, labels = digits
    model = LogisticRegression().fit(train_pixels, train_labels == 9)
    y_true, predicted, scores = (
        labels == 9,
        model.predict(test_pixels),
        model.predict_proba(test_pixels)[:, 1],
    )
    report = run_classify(boxeval, y_true=y_true, y_pred=predicted, y_score=scores)
    assert report["metrics"] == approx_exact(
        compute_binary_metrics(y_true, predicted, scores) | {"threshold": None}
    )


def test_ten_digits_with_a_score_for_each_match_scikit_learn(boxeval, digits):
    train_pixels, train_labels, test_pixels, labels = digits
    scores = LogisticRegression().fit(train_pixels, train_labels).predict_proba(test_pixels)
    predicted, one_hot = scores.argmax(axis=1), np.eye(10)[labels]
    columns = {"label": labels} | {f"prob_{digit}": scores[:, digit] for digit in reversed(range(10))}
    report = run_classify(boxeval, **columns)
    matrix = np.zeros((10, 10))
    for cell in report["confusion"]:
        matrix[int(cell["truth"]), int(cell["predicted"])] = cell["count"]
    assert (matrix == metrics.confusion_matrix(labels, predicted)).all()
    assert report["metrics"]["accuracy"] == approx_exact(metrics.accuracy_score(labels, predicted))
    assert report["metrics"] == report["macro"]
    for average in (None, "macro", "micro", "weighted"):
        expected = metrics.precision_recall_fscore_support(labels, predicted, average=average)[:3]
        expected += (metrics.roc_auc_score(one_hot, scores, average=average),)
        expected += (metrics.average_precision_score(one_hot, scores, average=average),)
        for name, value in zip(
            ["precision", "recall", "f1", "roc_auc", "average_precision"], expected, strict=True
        ):
            assert (
                report[average][name] if average else [row[name] for row in report["classes"]]
            ) == approx_exact(value)
    nines = run_classify(boxeval, "--positive", 9, **columns)["metrics"]
    assert nines == approx_exact(
        compute_binary_metrics(labels == 9, predicted == 9, scores[:, 9]) | {"threshold": None}
    )


def test_undefined_metrics_are_null_and_excluded_from_means(boxeval):
    y_true, predicted = list("aabcc"), list("abbda")
    report = run_classify(boxeval, truth=y_true, predicted=predicted)
    assert [(row["precision"], row["recall"]) for row in report["classes"][2:]] == [(None, 0), (0, None)]
    for average in ("macro", "weighted"):
        expected = metrics.precision_recall_fscore_support(
            y_true, predicted, average=average, zero_division=np.nan
        )
        assert [report[average][name] for name in ("recall", "f1")] == approx_exact(expected[1:3])
        precision = metrics.precision_score(y_true, predicted, average=average, zero_division=0)
        assert report[average]["precision"] == approx_exact(precision)
    negatives = run_classify(boxeval, truth=[0, 0], score=[0.1, 0.2])["metrics"]
    undefined = {name for name, value in negatives.items() if value is None}
    assert undefined == {"precision", "recall", "f1", "fnr", "fdr", "roc_auc", "average_precision"}
    assert "n/a" in boxeval("classify", "--counts", "0,0,0,5").stdout


@pytest.mark.parametrize(
    ("objective", "objective_value"),
    [
        ("--beta 1", lambda tp, fp, fn, _: 2 * tp / (2 * tp + fp + fn)),
        ("--cost fp=1,fn=20", lambda _, fp, fn, __: -fp - 20 * fn),
        ("--target precision=0.8", lambda tp, fp, *_: (tp >= 4 * fp, tp)),
        ("--target recall=0.9", lambda tp, _, fn, __: tp >= 9 * fn),
        ("--target fpr=0.05", lambda tp, fp, _, tn: (19 * fp <= tn, tp)),
        ("--target image-fpr=0.05", lambda tp, fp, _, tn: (19 * fp <= tn, tp)),
    ],
)
def test_the_threshold_is_the_optimum_over_all_scores(boxeval, objective, objective_value):
    y_true, scores = make_tied_scores(0, 2)
    points = {
        score: tuple(
            int(((y_true == t) & ((scores >= score) == p)).sum()) for t, p in ((1, 1), (0, 1), (1, 0), (0, 0))
        )
        for score in set(scores)
    }
    best = max(points, key=lambda score: (objective_value(*points[score]), score))
    actual = run_classify(boxeval, *objective.split(), truth=y_true, predicted=scores >= 0.5, score=scores)[
        "metrics"
    ]
    assert [actual[name] for name in ("threshold", "tp", "fp", "fn", "tn")] == [best, *points[best]]


def test_hand_computed_counts(boxeval):
    actual = boxeval.report(
        "classify", "--counts", "900,100,90,8910", "--prevalence", "1%", "--negatives", 9900
    )
    # At prevalence 0.01 the same model has TP 90 and FP 99 in 10,000 cases.
    names = ("precision", "fpr", "precision_at_prevalence", "expected_false_alarms")
    assert [actual["metrics"][name] for name in names] == approx_exact([900 / 990, 0.01, 90 / 189, 99])
    assert "roc_auc" not in actual["metrics"]


def test_an_unreachable_target_is_reported(boxeval):
    rows = {"truth": [0, 1, 0, 0, 1], "score": [0.9, 0.8, 0.7, 0.6, 0.1]}
    actual = run_classify(boxeval, "--target", "precision=0.9", **rows)["metrics"]
    assert (actual["threshold"], actual["precision"], actual["reached"]) == (0.8, 0.5, False)
    assert (
        "cannot be reached"
        in boxeval("classify", "--target", "precision=0.9", stdin=format_csv(**rows)).stdout
    )


def test_scores_outside_0_to_1_get_a_computed_threshold(boxeval):
    rows = {"truth": [0, 0, 1, 1], "score": [-9.5, -7, -4.5, -2]}
    report = run_classify(boxeval, **rows)
    assert (report["metrics"]["threshold"], report["notes"][0]["code"]) == (-4.5, "threshold-chosen")
    assert run_classify(boxeval, "--threshold", -7, **rows)["metrics"]["fp"] == 1


def test_confidence_in_the_predicted_label_is_not_mistaken_for_a_score(boxeval):
    y_true, scores = make_tied_scores(5, 17)
    rows = {"truth": y_true, "predicted": scores >= 0.5, "confidence": np.maximum(scores, 1 - scores)}
    report = run_classify(boxeval, **rows)
    assert report["metrics"]["roc_auc"] == approx_exact(metrics.roc_auc_score(y_true, scores))
    assert report["notes"][0]["code"] == "confidence-scores"
    raw_auc = run_classify(boxeval, "--score", "confidence", **rows)["metrics"]["roc_auc"]
    assert raw_auc == approx_exact(metrics.roc_auc_score(y_true, rows["confidence"]))


def test_a_column_named_for_one_label_makes_it_positive_or_is_rejected(boxeval):
    assert run_classify(boxeval, truth=["ham", "spam"], prob_spam=[0.2, 0.9])["positive"] == "spam"
    assert 'those of "0"' in boxeval.get_error("classify", stdin=format_csv(truth=[0, 1], prob_0=[0.9, 0.2]))


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (["1 1", "0 1", "1 0", "0 0"], "VP=1 FP=1 FN=1 VN=1|0.5000|0.5000|0.5000"),
        (["0 0"] * 3, "VP=0 FP=0 FN=0 VN=3|1.0000|indefinida|indefinida"),
        ([], "VP=0 FP=0 FN=0 VN=0|indefinida|indefinida|indefinida"),
        (["1 1"] + ["0 1"] * 31, "VP=1 FP=31 FN=0 VN=0|0.0313|0.0313|1.0000"),
        # 3/160 is 0.01875, and the nearest double is less than that.
        (["1 1"] * 3 + ["1 0"] * 157, "VP=3 FP=0 FN=157 VN=0|0.0188|1.0000|0.0188"),
    ],
)
def test_vpl_output(boxeval, pairs, expected):
    text = "{}\nAcuracia: {}\nPrecisao: {}\nRevocacao: {}\n".format(*expected.split("|"))
    for ending in ("\n", " \r\n\r\n"):
        result = boxeval("classify", "--vpl", stdin=ending.join([str(len(pairs)), *pairs]))
        assert (result.stdout, result.stderr) == (text, "")


@pytest.mark.parametrize(
    ("options", "text", "expected_message"),
    [
        ("--vpl", "2\n1 1\n", "1 of the 2 cases"),
        ("--vpl", "1\n1 1\n0 0\n", ":3: more than the 1 case"),
        ("--vpl", "1\n1 2\n", ":2: write the truth"),
        ("--vpl", "1 1\n", "number of cases"),
        ("--counts 1,2,3", "", "four integers"),
        ("--counts 1,2,3,4,5", "", "four integers"),
        ("--counts 1,2,3,-4", "", "four integers"),
        ("--counts 1,2,3,4 -", "", "either a table or --counts"),
        ("--counts 1,2,3,4 --target recall=0.9", "", "need a table"),
        ("", "cat,0.1\ndog,0.7\n", "--positive (the labels are cat, dog)"),
        ("--positive cow", "cat,0.1\ndog,0.7\n", "no sample has that label"),
        ("--target recall=0.9", "1,1\n0,1\n", "need the positive class's scores"),
        ("--target recall=0.9", "a,a\nb,c\n", "--positive"),
        ("--target recall=0.9", "0,0.1\n0,0.7\n", "no positive samples"),
        ("--target fppi=0.1", "1,0.1\n0,0.7\n", "fpr=0.02"),
    ],
)
def test_input_errors(boxeval, options, text, expected_message):
    assert expected_message in boxeval.get_error("classify", *options.split(), stdin=text)


def test_plots_and_their_points(boxeval, tmp_path):
    y_true, scores = make_tied_scores(1, 1)
    boxeval("classify", "--plots", "p", "--plot-format", "svg", stdin=format_csv(truth=y_true, score=scores))
    plot_names = {path.stem for path in tmp_path.glob("p/*.svg")}
    assert plot_names == {"roc", "precision_recall", "confusion_matrix", "confusion_matrix_normalized"}
    roc, curve = (
        np.genfromtxt(tmp_path / f"p/{name}.csv", delimiter=",")[1:] for name in ("roc", "precision_recall")
    )
    assert metrics.auc(roc[:, 1], roc[:, 2]) == pytest.approx(metrics.roc_auc_score(y_true, scores), abs=1e-5)
    area = np.diff(curve[:, 1]) @ curve[1:, 2]
    assert area == pytest.approx(metrics.average_precision_score(y_true, scores), abs=1e-5)


def test_many_classes_list_the_most_confused_pairs(boxeval):
    rows = format_csv(truth=[*range(30), 7, 7, 3], predicted=[*range(30), 12, 12, 4])
    lines = boxeval("classify", stdin=rows).stdout.splitlines()
    assert [line.split() for line in lines[3:5]] == [["7", "12", "2"], ["3", "4", "1"]]


def test_labels_are_escaped(boxeval):
    rows = format_csv(truth=["=1+1", "\x1b[2J", "a|b"], predicted=["=1+1", "a|b", "a|b"])
    assert "\x1b" not in boxeval("classify", stdin=rows).stdout
    assert '\n"\'=1+1",' in boxeval("classify", "--csv", "-", stdin=rows).stdout
    assert "a|b" not in boxeval("classify", "--markdown", "-", stdin=rows).stdout
