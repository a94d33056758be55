"""The analyses of a run with several IoU types, against box runs of the same rectangles."""

import csv
import io
import json

import pytest

from support.rectangle_masks import GROUND_TRUTH, convert_masks_to_boxes, make_predictions, remove_masks

RESAMPLES = ("--resamples", "100")
RUN_KEYS = {"iou_type", "similarity"}


@pytest.fixture(autouse=True)
def _write_inputs(write):
    write("gt.json", GROUND_TRUTH)
    for name, results in [("a", make_predictions()), ("b", make_predictions(0.3, seed=3))]:
        write(f"both/{name}.json", results)
        write(f"bbox/{name}.json", remove_masks(results))
        write(f"segm/{name}.json", convert_masks_to_boxes(results))


def remove_keys(value, keys):
    if isinstance(value, list):
        return [remove_keys(item, keys) for item in value]
    if isinstance(value, dict):
        return {key: remove_keys(item, keys) for key, item in value.items() if key not in keys}
    return value


def read_csv(output):
    return list(csv.DictReader(io.StringIO(output.stdout)))


COMMANDS = {
    "eval": (["a"], ["--intervals", *RESAMPLES, "--slice", "weather"], {"metrics", "intervals", "slices"}),
    "errors": (["a"], [], {"errors", "confusion", "calibration", "wrong_labels", "worst_images"}),
    "thresholds": (["a"], ["--target", "precision=0.6"], {"metrics", "classes", "classes_at_overall"}),
    "compare": (["a", "b"], RESAMPLES, {"comparisons", "models"}),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_type_equals_the_box_run_of_its_rectangles(boxeval, command):
    models, options, expected_keys = COMMANDS[command]

    def run(directory, *extra_options):
        paths = [f"{directory}/{model}.json" for model in models]
        return boxeval.report(command, "gt.json", *paths, *options, *extra_options)

    both, masks_alone = run("both"), run("both", "--iou-type", "segm")
    assert (both["version"], both["iou_type"], list(both["iou_types"])) == (1, "bbox", ["segm"])
    assert (masks_alone["version"], masks_alone["iou_type"]) == (2, "segm")
    keys = both["iou_types"]["segm"].keys() - RUN_KEYS
    assert expected_keys <= keys
    # A list of predictions gives their boxes, and a model's entry its metadata.
    ignored_keys = {"x", "y", "protocol", "rule_set", "settings", "inputs", "notes"}
    boxes, rectangles, *actual = (
        remove_keys({key: section[key] for key in keys}, ignored_keys)
        for section in [run("bbox"), run("segm"), both, both["iou_types"]["segm"], masks_alone]
    )
    assert actual == [boxes, rectangles, rectangles]
    assert [key for key in expected_keys if not rectangles[key] or boxes[key] == rectangles[key]] == []


@pytest.mark.parametrize("command", ["errors", "thresholds", "compare"])
def test_keypoints_have_the_same_results_as_a_further_type_and_alone(boxeval, project_root, command):
    names = ["ground_truth", "predictions", "predictions_new"][: 3 if command == "compare" else 2]
    arguments = [command, *(project_root / f"data/keypoints/{name}.json" for name in names)]
    arguments += RESAMPLES if command == "compare" else []
    section = boxeval.report(*arguments)["iou_types"]["keypoints"]
    alone = boxeval.report(*arguments, "--iou-type", "keypoints")
    metadata_keys = {"protocol", "rule_set", "settings", "inputs", "notes"}
    assert section["similarity"] == "OKS"
    assert remove_keys(section, metadata_keys) == remove_keys(
        {key: alone[key] for key in section}, metadata_keys
    )


def test_a_mask_slice_equals_the_evaluation_of_its_images(boxeval, write):
    arguments = ["eval", "gt.json", "both/a.json", "--conf", "0.4"]
    slices = boxeval.report(*arguments, "--slice", "weather")["iou_types"]["segm"]["slices"]
    assert len(slices) == 2
    for entry in slices:
        images = [str(image["id"]) for image in GROUND_TRUTH["images"] if image["weather"] == entry["name"]]
        subset = boxeval.report(
            *arguments, "--iou-type", "segm", "--images", write("images.txt", "\n".join(images))
        )
        for key in ["mAP", "mAP50", "precision", "recall"]:
            assert entry[key] == subset["metrics"][key]


@pytest.mark.parametrize(
    ("command", "option", "key"),
    [("errors", "--csv", "iou"), ("errors", "--class-csv", "AP"), ("thresholds", "--csv", "confidence")],
)
def test_a_further_type_adds_csv_columns(boxeval, command, option, key):
    both, boxes, rectangles = (
        read_csv(boxeval(command, "gt.json", f"{directory}/a.json", option, "-"))
        for directory in ["both", "bbox", "segm"]
    )
    assert f"segm.{key}" in both[0]
    for row, box_row, rectangle_row in zip(both, boxes, rectangles, strict=True):
        assert row == box_row | {
            name: rectangle_row[name.removeprefix("segm.")] for name in row.keys() - box_row.keys()
        }


def test_an_overlap_that_the_table_omits_is_blank(boxeval):
    rows = read_csv(boxeval("errors", "gt.json", "both/a.json", "--iou-type", "segm", "--csv", "-"))
    assert {row["iou"] for row in rows if row["verdict"] in ("background", "missed")} == {""}
    assert min(float(row["iou"]) for row in rows if row["partner"]) >= 0.1


def test_hard_negatives_are_those_of_the_primary_type(boxeval):
    def list_images(directory, *options):
        return boxeval(
            "errors", "gt.json", f"{directory}/a.json", "--conf", "0", "--hard-negatives", "-", *options
        ).stdout

    assert list_images("both") == list_images("bbox")
    assert list_images("both", "--iou-type", "segm") == list_images("segm") != list_images("bbox")


@pytest.mark.parametrize("command", ["errors", "thresholds", "compare"])
def test_each_type_has_a_text_section_and_its_own_plots(boxeval, tmp_path, command):
    models, options, _ = COMMANDS[command]

    def run(directory):
        paths = [f"{directory}/{model}.json" for model in models]
        output = boxeval(
            command, "gt.json", *paths, *options, "--plots", f"{directory}-plots", "--plot-format", "svg"
        )
        return output.stdout, {
            path.stem: path.read_text() for path in tmp_path.glob(f"{directory}-plots/*.csv")
        }

    (text, plots), (box_text, box_plots), (_, rectangle_plots) = map(run, ["both", "bbox", "segm"])
    assert text.index("\nIoU type bbox\n") < text.index("\nIoU type segm\n")
    assert "IoU type" not in box_text
    assert plots == box_plots | {f"{name}_segm": content for name, content in rectangle_plots.items()}


def test_a_comparison_names_the_type_in_its_verdicts_and_csv(boxeval):
    arguments = ["compare", "gt.json", "both/a.json", "both/b.json", *RESAMPLES]
    *_, box_verdict, _, mask_verdict = boxeval(*arguments).stdout.splitlines()
    assert ": bbox.mAP " in box_verdict
    assert ": segm.mAP " in mask_verdict
    rectangles = read_csv(
        boxeval("compare", "gt.json", "segm/a.json", "segm/b.json", *RESAMPLES, "--csv", "-")
    )
    rows = read_csv(boxeval(*arguments, "--csv", "-"))
    assert rows[len(rectangles) :] == [row | {"metric": "segm." + row["metric"]} for row in rectangles]


@pytest.mark.parametrize("paths", [("both/a.json", "bbox/b.json"), ("bbox/b.json", "both/a.json")])
def test_a_comparison_has_only_the_shared_types(boxeval, paths):
    report = boxeval.report("compare", "gt.json", *paths, *RESAMPLES)
    assert "iou_types" not in report
    [note] = [note for note in report["notes"] if note["code"] == "iou-type-skipped"]
    assert "segm is not compared" in note["message"]


def test_models_without_a_shared_type_are_rejected(boxeval, write):
    write(
        "masks.json", [{key: value for key, value in r.items() if key != "bbox"} for r in make_predictions()]
    )
    assert "share no IoU type" in boxeval.get_error("compare", "gt.json", "masks.json", "bbox/b.json")


class TestSavedThresholds:
    def save(self, boxeval, *options):
        boxeval("thresholds", "gt.json", "both/a.json", "--json", "saved.json", *options)
        return json.loads((boxeval.working_directory / "saved.json").read_text())

    def test_each_type_gets_its_own_saved_confidence(self, boxeval):
        saved = self.save(boxeval)
        expected = [section["metrics"]["confidence"] for section in [saved, saved["iou_types"]["segm"]]]
        assert expected[0] != expected[1]
        arguments = ["thresholds", "gt.json", "both/b.json", "--apply", "saved.json"]
        applied = boxeval.report(*arguments)
        assert [
            section["metrics"]["confidence"] for section in [applied, applied["iou_types"]["segm"]]
        ] == expected
        assert boxeval.report(*arguments, "--iou-type", "segm")["metrics"]["confidence"] == expected[1]

    @pytest.mark.parametrize(("saved_type", "other_type"), [("bbox", "segm"), ("segm", "bbox")])
    def test_another_type_is_skipped_by_default_and_rejected_on_request(
        self, boxeval, saved_type, other_type
    ):
        self.save(boxeval, "--iou-type", saved_type)
        arguments = ["thresholds", "gt.json", "both/b.json", "--apply", "saved.json"]
        report = boxeval.report(*arguments)
        assert (report["iou_type"], report["settings"]["iou_types"]) == (saved_type, [saved_type])
        assert "iou-type-skipped" in [note["code"] for note in report["notes"]]
        for types in [other_type, "bbox,segm"]:
            assert f"IoU type {saved_type}, not {other_type}" in boxeval.get_error(
                *arguments, "--iou-type", types
            )

    def test_mask_thresholds_are_rejected_for_boxes(self, boxeval):
        self.save(boxeval, "--iou-type", "segm")
        assert "IoU type segm, not bbox" in boxeval.get_error(
            "thresholds", "gt.json", "bbox/b.json", "--apply", "saved.json"
        )

    def test_a_file_without_a_type_is_for_boxes(self, boxeval, write):
        write("saved.json", remove_keys(self.save(boxeval), {"iou_type", "iou_types"}))
        assert (
            boxeval.report("thresholds", "gt.json", "both/b.json", "--apply", "saved.json")["iou_type"]
            == "bbox"
        )
