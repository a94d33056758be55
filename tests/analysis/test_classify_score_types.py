"""Score types and unnamed count columns in `boxeval classify`, against scikit-learn."""

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax
from sklearn.metrics import accuracy_score, average_precision_score, roc_auc_score, roc_curve


def format_csv(header, *columns):
    rows = "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
    return f"{header}\n{rows}" if header else rows


def generate_margins(seed=0, prevalence=0.5):
    rng = np.random.default_rng(seed)
    y_true = (rng.random(400) < prevalence) * 1
    return y_true, (2 * y_true - 1) * 1.2 + rng.normal(size=400) + np.log(prevalence / (1 - prevalence)) / 2


def assert_ranking(report, y_true, scores, note_codes):
    assert report["metrics"]["roc_auc"] == pytest.approx(roc_auc_score(y_true, scores), abs=1e-12)
    expected_precision = average_precision_score(y_true, scores)
    assert report["metrics"]["average_precision"] == pytest.approx(expected_precision, abs=1e-12)
    assert [note["code"] for note in report["notes"]] == note_codes


Y_TRUE, MARGIN = generate_margins()
PREDICTED, PROBABILITY = (MARGIN > 0) * 1, expit(MARGIN)
OFFSET = np.random.default_rng(1).normal(size=len(Y_TRUE)) * 2
LOGITS = (OFFSET - MARGIN / 2, OFFSET + MARGIN / 2)


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
@pytest.mark.parametrize("names", ["logit_0,logit_1", "logits_0,logits_1", "Logit0,Logit1"])
def test_two_logits_use_their_difference(boxeval, names, scale):
    text = format_csv(f"label,{names}", Y_TRUE, LOGITS[0] * scale, LOGITS[1] * scale)
    assert_ranking(boxeval.report("classify", stdin=text), Y_TRUE, MARGIN, ["logit-scores"])
    assert_ranking(
        boxeval.report("classify", "--positive", 0, stdin=text), 1 - Y_TRUE, -MARGIN, ["logit-scores"]
    )
    fpr, recall, _ = roc_curve(Y_TRUE, MARGIN)
    metrics = boxeval.report("classify", "--target", "fpr=0.05", stdin=text)["metrics"]
    assert metrics["recall"] == pytest.approx(recall[fpr <= 0.05].max())


@pytest.mark.parametrize("header", ["", "label,score_0,score_1"])
def test_unnormalized_class_scores_require_a_type(boxeval, header):
    text = format_csv(header, Y_TRUE, *LOGITS)
    assert "--score-type logits" in boxeval.get_error("classify", stdin=text)
    assert_ranking(
        boxeval.report("classify", "--score-type", "logits", stdin=text), Y_TRUE, MARGIN, ["logit-scores"]
    )
    assert_ranking(boxeval.report("classify", "--score-type", "raw", stdin=text), Y_TRUE, LOGITS[1], [])


@pytest.mark.parametrize(("scores", "note_codes"), [(MARGIN, ["logit-scores"]), (LOGITS[1], [])])
def test_predicted_labels_decide_two_columns(boxeval, scores, note_codes):
    text = format_csv("label,pred,score_0,score_1", Y_TRUE, (scores > 0) * 1, *LOGITS)
    assert_ranking(boxeval.report("classify", stdin=text), Y_TRUE, scores, note_codes)


@pytest.mark.parametrize("seed", range(3))
def test_multiclass_scores_match_softmax(boxeval, seed):
    rng = np.random.default_rng(seed)
    y_true = rng.integers(0, 4, 300)
    one_hot = np.eye(4)[y_true]
    logits = 2 * one_hot + rng.normal(size=(300, 4)) + rng.normal(size=(300, 1)) * 5
    probabilities = softmax(logits, axis=1)
    for prefix, columns, expected in [
        ("logit", logits, probabilities),
        ("score", log_softmax(logits, axis=1), probabilities),
        ("score", 100 * probabilities, probabilities),
        ("score", expit(logits), expit(logits)),
    ]:
        header = "label," + ",".join(f"{prefix}_{index}" for index in range(4))
        report = boxeval.report("classify", stdin=format_csv(header, y_true, *columns.T))
        assert report["metrics"]["accuracy"] == pytest.approx(accuracy_score(y_true, logits.argmax(axis=1)))
        for average in ("macro", "micro"):
            expected_auc = roc_auc_score(one_hot, expected, average=average)
            assert report[average]["roc_auc"] == pytest.approx(expected_auc, abs=1e-12)


def test_logit_difference_does_not_overflow(boxeval):
    text = "label,logit_0,logit_1\n0,1e308,-1e308\n1,-1e308,1e308\n"
    assert boxeval.report("classify", stdin=text)["metrics"]["roc_auc"] == 1


@pytest.mark.parametrize(
    "scores", [PROBABILITY, 100 * PROBABILITY, MARGIN], ids=["unit", "percent", "margin"]
)
@pytest.mark.parametrize(("first_label", "options"), [(1, []), (0, ["--positive", 0])])
def test_direction_of_one_column(boxeval, scores, first_label, options):
    labels = Y_TRUE + first_label
    text = format_csv("y_true,y_pred,y_score", labels, PREDICTED + first_label, scores)
    assert_ranking(boxeval.report("classify", *options, stdin=text), 1 - Y_TRUE, -MARGIN, ["inverted-scores"])
    columns = ["--predicted", "y_pred", "--score", "y_score"]
    assert "--score-type inverted" in boxeval.get_error("classify", *options, *columns, stdin=text)

    text = format_csv("y_true,y_score", labels, scores)
    assert "--score-type inverted" in boxeval.get_error("classify", *options, stdin=text)
    report = boxeval.report("classify", *options, "--score-type", "inverted", "--threshold", 0.5, stdin=text)
    assert_ranking(report, 1 - Y_TRUE, -MARGIN, ["inverted-scores"])


def test_a_bad_model_is_not_inverted(boxeval):
    text = format_csv("y_true,y_pred,y_score", 1 - Y_TRUE, PREDICTED, PROBABILITY)
    assert_ranking(boxeval.report("classify", stdin=text), 1 - Y_TRUE, MARGIN, [])


@pytest.mark.parametrize("prevalence", [0.1, 0.5, 0.8])
@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.8])
@pytest.mark.parametrize(
    ("name", "scale"), [("confidence", 1), ("confidence", 100), ("score", 1), ("score", 10)]
)
def test_confidence_at_any_scale_and_threshold(boxeval, name, scale, threshold, prevalence):
    y_true, margin = generate_margins(2, prevalence)
    probability = expit(margin)
    predicted = probability > threshold
    confidence = scale * np.where(predicted, probability, 1 - probability)
    text = format_csv(f"y_true,y_pred,{name}", y_true, predicted * 1, confidence)
    is_ambiguous = name == "score" and roc_auc_score(predicted, confidence) > 0.95
    if is_ambiguous:
        assert "--score-type confidence" in boxeval.get_error("classify", stdin=text)
    options = ["--score-type", "confidence"] * is_ambiguous
    assert_ranking(boxeval.report("classify", *options, stdin=text), y_true, margin, ["confidence-scores"])
    text = format_csv(f"y_true,y_pred,{name}", y_true, predicted * 1, scale * probability)
    assert_ranking(boxeval.report("classify", stdin=text), y_true, margin, [])


@pytest.mark.parametrize("confidence", [abs(MARGIN), abs(2 * PROBABILITY - 1), np.log(expit(abs(MARGIN)))])
def test_confidence_that_is_not_a_probability(boxeval, confidence):
    text = format_csv("y_true,y_pred,confidence", Y_TRUE, PREDICTED, confidence)
    assert_ranking(boxeval.report("classify", stdin=text), Y_TRUE, MARGIN, ["confidence-scores"])
    text = text.replace("confidence", "score")
    assert "--score-type confidence" in boxeval.get_error("classify", stdin=text)
    report = boxeval.report("classify", "--score-type", "confidence", stdin=text)
    assert_ranking(report, Y_TRUE, MARGIN, ["confidence-scores"])


def test_multiclass_percent_confidence_gives_no_curve(boxeval):
    rng = np.random.default_rng(3)
    y_true, probabilities = rng.integers(0, 3, 200), softmax(rng.normal(size=(200, 3)), axis=1)
    predicted = probabilities.argmax(axis=1)
    text = format_csv("y_true,y_pred,score", y_true, predicted, 100 * probabilities.max(axis=1))
    assert "roc_auc" not in boxeval.report("classify", "--positive", 2, stdin=text)["metrics"]
    text = format_csv("y_true,y_pred,score", y_true, predicted, probabilities[:, 2])
    assert_ranking(
        boxeval.report("classify", "--positive", 2, stdin=text), y_true == 2, probabilities[:, 2], []
    )


def test_predictions_may_deviate_from_the_scores(boxeval):
    text = format_csv("y_true,y_pred,y_score", Y_TRUE, (MARGIN + OFFSET / 4 > 0) * 1, PROBABILITY)
    assert_ranking(boxeval.report("classify", stdin=text), Y_TRUE, MARGIN, [])


@pytest.mark.parametrize(
    ("options", "text", "expected_message"),
    [
        ("", "truth,pred,score\n1,1,0.95\n1,0,0.6\n0,0,0.9\n", "--score-type confidence"),
        ("", "truth,pred,score\n1,0,0.6\n0,0,0.9\n", "--score-type confidence"),
        ("", "truth,pred,score\n1,0,0.2\n0,0,0.9\n", "--score-type confidence"),
        ("", "truth,pred,score\n1,1,0.5\n1,1,3.5\n0,0,0.1\n0,0,2\n", "--score-type confidence"),
        ("--score-type odds", "1,0.9\n0,0.2\n", "expected raw, inverted"),
        ("--score-type logits", "1,0.9\n0,0.2\n", "for each class"),
        ("--score-type confidence", "1,0.9\n0,0.2\n", "predicted labels"),
        ("--score-type inverted", "1,0.1,0.9\n0,0.8,0.2\n", "exactly one score column"),
        ("--score-type raw", "1,1\n0,1\n", "a score column"),
        ("--truth 1 --score 2", "1,0.9,40\n0,0.2,7\n", "write one row for each case"),
        ("--count-column 3", "1,0.9,40\n0,0.2,7\n", "does not support scores"),
        ("--count-column 3", "a,a,-4\n", "column 3: counts must be non-negative"),
    ],
)
def test_ambiguous_or_invalid_input(boxeval, options, text, expected_message):
    assert expected_message in boxeval.get_error("classify", *options.split(), stdin=text)


@pytest.mark.parametrize("counts", [[50, 3, 7, 40], [1, 2, 3, 4], [9, 0, 9, 5]])
def test_headerless_count_column(boxeval, counts):
    y_true, predicted = [0, 0, 1, 1], [0, 1, 0, 1]
    text, options = format_csv("", y_true, predicted, counts), ["--truth", 1, "--predicted", 2]
    assert "--count-column 3" in boxeval.get_error("classify", *options, stdin=text)
    for column, weights in [(3, counts), ("none", None)]:
        metrics = boxeval.report("classify", *options, "--count-column", column, stdin=text)["metrics"]
        assert metrics["accuracy"] == pytest.approx(accuracy_score(y_true, predicted, sample_weight=weights))


@pytest.mark.parametrize("row_count", [30, 400])
def test_headerless_ids_and_labels_are_not_counts(boxeval, row_count):
    ids = np.random.default_rng(4).permutation(1000)[:row_count]
    text = format_csv("", ids, Y_TRUE[:row_count], PREDICTED[:row_count], 1 - Y_TRUE[:row_count])
    assert boxeval.report("classify", "--truth", 2, "--predicted", 3, stdin=text)["cases"] == row_count


def test_confidence_that_a_high_threshold_separates_is_ambiguous(boxeval):
    """Probabilities from 0.3 at a threshold of 0.9: every negative has a confidence of at most 0.7."""
    rows = [(index % 2, int(p >= 90), p) for index, p in enumerate(range(30, 100))]
    lines = [f"{truth},{predicted},{(p if predicted else 100 - p) / 100}" for truth, predicted, p in rows]
    table = "\n".join(["truth,predicted,score", *lines]).encode()
    assert "--score-type confidence" in boxeval.get_error("classify", "-", stdin=table)
    lines = [f"{truth},{predicted},{p / 100}" for truth, predicted, p in rows]
    report = boxeval.report("classify", "-", stdin="\n".join(["truth,predicted,score", *lines]).encode())
    # The positive with index 2k + 1 outscores k + 1 of the 35 negatives.
    assert report["metrics"]["roc_auc"] == pytest.approx(sum(range(1, 36)) / 35**2)


@pytest.mark.parametrize(
    ("name", "threshold", "percentages"),
    [("score", 90, range(10, 100)), ("score", 10, range(1, 80)), ("confidence", 90, range(60, 90))],
    ids=["fits raw with a tie", "fits inverted", "no predicted positive"],
)
def test_confidence_that_fits_another_type_is_ambiguous(boxeval, name, threshold, percentages):
    percent = np.array(percentages)
    y_true, predicted = percent % 2, percent >= threshold
    confidence = np.where(predicted, percent, 100 - percent) / 100
    text = format_csv(f"truth,predicted,{name}", y_true, predicted * 1, confidence)
    assert "--score-type confidence" in boxeval.get_error("classify", stdin=text)
    report = boxeval.report("classify", "--score-type", "confidence", stdin=text)
    assert report["metrics"]["roc_auc"] == pytest.approx(roc_auc_score(y_true, percent))


@pytest.mark.parametrize("name", ["total", "Anzahl"])
def test_count_column_with_an_unknown_name(boxeval, name):
    table = f"truth,predicted,{name}\n1,1,90\n1,0,10\n0,1,30\n0,0,870\n".encode()
    assert "--count-column 3" in boxeval.get_error("classify", "-", stdin=table)
    assert boxeval.report("classify", "-", "--count-column", 3, stdin=table)["cases"] == 1000
    assert boxeval.report("classify", "-", "--count-column", "none", stdin=table)["cases"] == 4


def test_integers_beside_repeated_pairs_are_not_counts(boxeval):
    table = b"truth,predicted,age\n1,1,90\n1,1,10\n0,1,30\n0,0,87\n"
    assert boxeval.report("classify", "-", stdin=table)["cases"] == 4
