"""The report in each of its formats."""

import csv
import json
import unicodedata

import pytest

from support.tiny import make_box, make_ground_truth

SPECIAL_NAMES = [
    "自行车",
    "cafe\u0301",
    "a|b *c*",
    "=1+1",
    'say "hi", twice',
    "\x1b[31mred\nline",
    "</script><b>",
]


@pytest.fixture
def half_detected_files(pair):
    """Class one is detected at IoU 0.8, which passes seven of the ten thresholds. Class two is missed."""
    records = make_ground_truth(
        make_box(0, 0, 50, 50), make_box(500, category=2), names=["found", "missed", "unused"]
    )
    return pair(records, [make_box(0, 0, 50, 40, score=0.5)])


@pytest.fixture
def special_name_files(pair):
    records = [make_box(50 * i, category=i) for i in range(1, len(SPECIAL_NAMES) + 1)]
    return pair(
        make_ground_truth(*records, names=SPECIAL_NAMES), [entry | {"score": 0.9} for entry in records]
    )


def test_table(boxeval, half_detected_files):
    assert boxeval("eval", *half_detected_files, "--conf", "0.25").stdout == (
        "1 image, 2 objects, 1 prediction; coco protocol\n"
        "\n"
        "Class   Images  Objects      P      R  mAP50  mAP50-95\n"
        "all          1        2  0.500  0.500  0.500     0.350\n"
        "found        1        1  1.000  1.000  1.000     0.700\n"
        "missed       1        1    n/a  0.000  0.000     0.000\n"
        "\n"
        "P and R at confidence 0.25 and IoU 0.5: mean F1 0.500; in all TP 1, FP 0, FN 1\n"
        "\n"
        "  mAP  mAP50  mAP75  mAP_small  mAP_medium  mAP_large\n"
        "0.350  0.500  0.500      0.000       0.700        n/a\n"
        "\n"
        "  AR1   AR10     AR  AR_small  AR_medium  AR_large\n"
        "0.350  0.350  0.350     0.000      0.700       n/a\n"
    )


def test_json_has_the_fixed_names_and_no_paths(boxeval, half_detected_files, tmp_path):
    text = boxeval("eval", *half_detected_files, "--json", "-").stdout
    report = json.loads(text)
    assert (report["format"], report["version"], report["protocol"]) == ("boxeval-report", 1, "coco")
    assert " ".join(report["metrics"]) == (
        "mAP mAP50 mAP75 mAP_small mAP_medium mAP_large AR1 AR10 AR AR_small AR_medium AR_large "
        "confidence precision recall f1"
    )
    assert report["classes"][2] == {
        "id": 3,
        "name": "unused",
        "images": 0,
        "objects": 0,
        "predictions": 0,
        "mAP": None,
        "mAP50": None,
        "mAP75": None,
        "precision": None,
        "recall": None,
        "f1": None,
        "tp": 0,
        "fp": 0,
        "fn": 0,
    }
    assert tmp_path.name not in text


def test_ids_keep_their_type_and_every_digit(boxeval, pair):
    ids = ["007", 2**63 + 1, "x"]
    dataset = make_ground_truth(*(make_box(0, category=entry) for entry in ids)) | {
        "categories": [{"id": entry, "name": "n"} for entry in ids]
    }
    assert [row["id"] for row in boxeval.report("eval", *pair(dataset, []))["classes"]] == ids


def test_csv_has_the_same_doubles_as_json(boxeval, example):
    rows = list(csv.DictReader(boxeval("eval", *example, "--csv", "-").stdout.splitlines()))
    report = boxeval.report("eval", *example)
    assert (rows[0]["name"], float(rows[0]["mAP"])) == ("all", report["metrics"]["mAP"])
    assert [
        {key: text if key == "name" else float(text) for key, text in row.items()} for row in rows[1:]
    ] == report["classes"]


def test_columns_align_in_any_script(boxeval, special_name_files):
    def get_display_width(line):
        return sum(
            2 if unicodedata.east_asian_width(c) == "W" else not unicodedata.combining(c) for c in line
        )

    table = boxeval("eval", *special_name_files).stdout.split("\n\n")[1]
    assert "\x1b" not in table
    assert len(table.split("\n")) == len(SPECIAL_NAMES) + 2
    assert len({get_display_width(line) for line in table.split("\n")}) == 1


def test_names_are_escaped(boxeval, special_name_files, tmp_path):
    boxeval("eval", *special_name_files, "--json", "r.json", "--csv", "r.csv", "--markdown", "r.md")
    assert [row["name"] for row in json.loads((tmp_path / "r.json").read_text())["classes"]] == SPECIAL_NAMES
    with (tmp_path / "r.csv").open(newline="") as file:
        assert [row["name"] for row in csv.DictReader(file)][1:] == [
            name.replace("=1", "'=1") for name in SPECIAL_NAMES
        ]
    markdown = (tmp_path / "r.md").read_text()
    assert r"| a\|b \*c\* |" in markdown
    assert "<" not in markdown
