"""A column that could change the result is used or reported, and the suggested fix gives the right score."""

import random

import pytest
from sklearn.metrics import accuracy_score, confusion_matrix, roc_auc_score

from support.box_files import get_summary

BOXES = ["10,10,50,50", "100,10,150,50"]


def make_table(columns, values, *, scores=False, base=("image,class", "a.jpg,cat", "a.jpg,dog")):
    """Two boxes, each with its item of `values` in `columns`."""
    rows = [f"{base[0]},xmin,ymin,xmax,ymax,{columns}" + ",score" * scores]
    rows += [f"{base[i + 1]},{BOXES[i]},{values[i]}" + ",0.9" * scores for i in range(2)]
    return "\n".join(rows) + "\n"


@pytest.fixture
def perfect_csv(write):
    return write("perfect.csv", make_table("notes", "xy", scores=True))


@pytest.mark.parametrize(
    ("column", "values", "redundant_values"),
    [
        ("angle", ["0", "90"], ["0", "0.0"]),
        ("RotationDeg", ["30°", "0"], ["", "180"]),
        ("x3", ["5", "6"], ["", ""]),
        ("count", ["1", "3"], ["1", "1"]),
        ("exclude", ["0", "yes"], ["0", "false"]),
        ("is_valid", ["1", "0"], ["1", "true"]),
        ("pred_xmin", ["10", "90"], ["10", "100"]),
        ("xmin", ["10", "90"], ["10", "100"]),
        ("class_conf", ["0.9", "0.2"], ["0.9", "0.9"]),
        ("pred_label", ["dog", "cat"], ["cat", "dog"]),
        ("species", ["dog", "cat"], ["felis", "canis"]),
        ("category", ["pet", "pet"], ["0", "1"]),
        ("frame", ["1", "2"], ["7", "7"]),
        ("camera_id", ["left", "right"], ["left", "left"]),
        ("path", ["x/a.jpg", "y/a.jpg"], ["x/a.jpg", "x/a.jpg"]),
    ],
)
def test_box_column_is_named_unless_redundant(boxeval, write, perfect_csv, column, values, redundant_values):
    def write_predictions(name, cells):
        return write("p.csv", make_table(name, cells, scores=True))

    message = boxeval.get_error("eval", perfect_csv, write_predictions(column, values))
    assert "p.csv:" in message
    assert f'"unused_{column}"' in message
    for name, cells in [(f"unused_{column}", values), (column, redundant_values)]:
        assert get_summary(boxeval.report("eval", perfect_csv, write_predictions(name, cells))) == (1, 1, 2)


@pytest.mark.parametrize("column", ["notes", "timestamp", "id", "track_id", "area", "IsOccluded", "source"])
def test_unrelated_box_columns_are_skipped(boxeval, write, column):
    path = write("t.csv", make_table(column, "12", scores=True, base=("image", "a.jpg", "a.jpg")))
    assert get_summary(boxeval.report("eval", path, path)) == (1, 1, 2)


@pytest.mark.parametrize("column", ["species", "Tierart", "类别"])
@pytest.mark.parametrize("labels", [("cat", "dog"), ("0", "1")])
def test_unknown_class_column(boxeval, write, column, labels):
    def write_pair(name):
        base = ("image", "a.jpg", "a.jpg")
        return (
            write("t.csv", make_table(name, labels, base=base)),
            write("p.csv", make_table(name, labels[::-1], scores=True, base=base)),
        )

    assert f'column "{column}"' in boxeval.get_error("eval", *write_pair(column))
    assert get_summary(boxeval.report("eval", *write_pair(column), "--class-agnostic"))[0] == 1
    assert get_summary(boxeval.report("eval", *write_pair("class")))[0] == 0


def test_names_beside_class_numbers_are_the_classes(boxeval, write, perfect_csv):
    base = ("image,class", "a.jpg,15", "a.jpg,16")
    for names, expected in [(["cat", "dog"], 1), (["dog", "cat"], 0)]:
        path = write("p.csv", make_table("name", names, scores=True, base=base))
        assert get_summary(boxeval.report("eval", perfect_csv, path))[0] == expected


@pytest.mark.parametrize("column", ["file_name", "video_id"])
@pytest.mark.parametrize(
    ("frames", "expected"),
    [(["a.mp4,001", "a.mp4,2"], 1), (["a.mp4,2", "a.mp4,1"], 0), (["b.mp4,1", "b.mp4,2"], 0)],
)
def test_image_is_video_and_frame(boxeval, write, column, frames, expected):
    base = ("class", "cat", "cat")
    backgrounds = ",,,,,b.mp4,1\n,,,,,b.mp4,2\n"
    write("t.csv", make_table("file_name,frame", ["a.mp4,1", "a.mp4,2"], base=base) + backgrounds)
    write("p.csv", make_table(f"{column},frame", frames, scores=True, base=base))
    assert get_summary(boxeval.report("eval", "t.csv", "p.csv")) == (expected, 4, 2)


def test_video_without_frame_column(boxeval, write):
    path = write("t.csv", make_table("t", "12", scores=True, base=("file,class", "a.mp4,cat", "a.mp4,cat")))
    assert "`frame`" in boxeval.get_error("eval", path, path)


def test_box_size_beside_corners_is_not_the_image_size(boxeval, write):
    write("t.csv", make_table("width,height", ["40,40", "50,40"]))
    write(
        "p.csv",
        "image,class,xmin,ymin,xmax,ymax,score\na.jpg,cat,.05,.1,.25,.5,1\na.jpg,dog,.5,.1,.75,.5,1\n",
    )
    assert get_summary(boxeval.report("eval", "t.csv", "p.csv", "--image-size", "200x100"))[0] == 1


@pytest.mark.parametrize("seed", range(5))
def test_counts_equal_repeated_rows(boxeval, seed):
    rng = random.Random(seed)
    labels = ["0", "1", "2"][: 2 + seed % 2]
    rows = [(a, b, rng.randint(a == b, 9)) for a in labels for b in labels for _ in range(2)]
    y_true, predicted, counts = zip(*rows, strict=True)
    long_form = "truth,predicted,count,notes\n" + "".join(f"{a},{b},{n},x\n" for a, b, n in rows)
    report = boxeval.report("classify", stdin=long_form)
    matrix = confusion_matrix(y_true, predicted, sample_weight=counts)
    assert {(c["truth"], c["predicted"]): c["count"] for c in report["confusion"]} == {
        (a, b): matrix[int(a), int(b)] for a in labels for b in labels if matrix[int(a), int(b)]
    }
    assert report == boxeval.report("classify", stdin="".join(f"{a},{b}\n" * n for a, b, n in rows))


@pytest.mark.parametrize("count", ["-1", "1.5", "3e9", "0"])
def test_invalid_counts(boxeval, count):
    assert "count" in boxeval.get_error("classify", stdin=f"truth,predicted,count\na,b,{count}\n")


Y_TRUE, Y_OTHER = [1, 1, 0, 0, 0], [1, 0, 1, 0, 1]
SCORES, OTHER_SCORES = [0.9, 0.4, 0.6, 0.1, 0.2], [0.1, 0.8, 0.7, 0.3, 0.9]


def format_columns(**columns):
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *zip(*columns.values(), strict=True)])


@pytest.mark.parametrize("name", ["correct_label", "verified"])
def test_second_ground_truth_column(boxeval, name):
    text = format_columns(label=Y_OTHER, score=SCORES, **{name: Y_TRUE})
    assert f'"{name}" also contains labels' in boxeval.get_error("classify", stdin=text)
    assert '"label" also contains labels' in boxeval.get_error("classify", "--truth", name, stdin=text)
    metrics = boxeval.report("classify", "--truth", name, "--predicted", "label", stdin=text)["metrics"]
    assert metrics["accuracy"] == pytest.approx(accuracy_score(Y_TRUE, Y_OTHER))


def test_second_prediction_column(boxeval):
    text = format_columns(truth=Y_TRUE, pred=Y_TRUE, pred_v2=Y_OTHER)
    assert '"pred_v2"' in boxeval.get_error("classify", stdin=text)
    metrics = boxeval.report("classify", "--predicted", "pred_v2", stdin=text)["metrics"]
    assert metrics["accuracy"] == pytest.approx(accuracy_score(Y_TRUE, Y_OTHER))


@pytest.mark.parametrize("name", ["probability", "calibrated_score", "prediction"])
def test_second_score_column(boxeval, name):
    text = format_columns(truth=Y_TRUE, score=SCORES, **{name: OTHER_SCORES})
    assert f'"{name}" may each be the score' in boxeval.get_error("classify", stdin=text)
    metrics = boxeval.report("classify", "--score", name, stdin=text)["metrics"]
    assert metrics["roc_auc"] == pytest.approx(roc_auc_score(Y_TRUE, OTHER_SCORES))


@pytest.mark.parametrize(
    ("name", "values"),
    [("count", [1, 2, 3, 4, 5]), ("sample_weight", SCORES), ("split", ["train"] * 2 + ["test"] * 3)],
)
def test_weights_and_splits_are_named(boxeval, name, values):
    def make_text(column):
        return format_columns(truth=Y_TRUE, pred=Y_OTHER, score=SCORES, **{column: values})

    assert f'"unused_{name}"' in boxeval.get_error("classify", stdin=make_text(name))
    assert boxeval.report("classify", stdin=make_text(f"unused_{name}"))["cases"] == len(Y_TRUE)


def test_unrelated_classifier_columns_are_skipped(boxeval):
    correct = [int(a == b) for a, b in zip(Y_TRUE, Y_OTHER, strict=True)]
    names = [["neg", "pos"][label] for label in Y_TRUE]
    text = format_columns(
        label=Y_TRUE, pred=Y_OTHER, is_correct=correct, label_name=names, notes=correct, age=range(5)
    )
    assert boxeval.report("classify", stdin=text)["metrics"]["accuracy"] == pytest.approx(2 / 5)


def test_suggestion_for_an_id_column(boxeval):
    text = "".join(f"{i + 5},{Y_TRUE[i]},{SCORES[i]}\n" for i in range(5))
    assert "--truth, and --predicted or --score" in boxeval.get_error("classify", stdin=text)
    metrics = boxeval.report("classify", "--truth", 2, "--score", 3, stdin=text)["metrics"]
    assert metrics["roc_auc"] == pytest.approx(roc_auc_score(Y_TRUE, SCORES))


def test_suggestion_for_integers_between_ground_truth_and_score(boxeval):
    text = "".join(f"{Y_TRUE[i]},{i + 5},{SCORES[i]}\n" for i in range(5))
    assert "--truth 1 --score 3" in boxeval.get_error("classify", stdin=text)
    metrics = boxeval.report("classify", "--truth", 1, "--score", 3, stdin=text)["metrics"]
    assert metrics["roc_auc"] == pytest.approx(roc_auc_score(Y_TRUE, SCORES))


def test_truth_option_does_not_drop_unnamed_predictions(boxeval):
    text = "".join(f"{Y_OTHER[i]},{Y_TRUE[i]},{SCORES[i]}\n" for i in range(5))
    assert "column 1 also contains labels" in boxeval.get_error("classify", "--truth", 2, stdin=text)
    metrics = boxeval.report("classify", "--truth", 2, "--predicted", 1, stdin=text)["metrics"]
    assert metrics["accuracy"] == pytest.approx(accuracy_score(Y_TRUE, Y_OTHER))


def test_inapplicable_options_are_not_suggested(boxeval):
    assert "--vpl" not in boxeval.get_error("classify", stdin="2\ncat,dog\ndog,dog\n")
    assert "--score" not in boxeval.get_error(
        "classify", "--positive", "dog", stdin="truth,prob_cat\ncat,0.9\ndog,0.2\n"
    )
