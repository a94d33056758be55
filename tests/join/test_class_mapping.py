"""Class ids and names that are declared, ignored, or shared between the runs of a comparison."""

import random

import pytest

from join import cases
from join.cases import (
    PERFECT_MAP,
    Files,
    get_note_counts,
    make_dataset,
    make_perfect_predictions,
    make_prediction,
    make_text_files,
    map_field,
)
from join.test_classes import (
    LABELS,
    SIZE_OPTIONS,
    convert_to_stem_ids,
    convert_to_ultralytics,
    renumber_classes,
)
from join.test_suggested_options import compute_reference_map

GROUND_TRUTH = make_dataset()
RESULTS = cases.simulate_detector(GROUND_TRUTH, random.Random(1))
ONLY_FIRST_LABELED = make_dataset(classes=(1,)) | {"categories": GROUND_TRUTH["categories"]}


@pytest.mark.parametrize("convert", [lambda c: 0, lambda c: 3 * c + 2, "thing{}".format])
@pytest.mark.parametrize("options", [(), ("--ignore-unknown",)])
def test_class_agnostic_ignores_predicted_class_ids(run, convert, options):
    expected = compute_reference_map(GROUND_TRUTH, RESULTS, useCats=0)
    assert run.get_map(
        GROUND_TRUTH, renumber_classes(RESULTS, convert), "--class-agnostic", *options
    ) == pytest.approx(expected)


def test_class_agnostic_counts_objects_of_unlisted_classes(run):
    report = run.report(
        GROUND_TRUTH | {"categories": GROUND_TRUTH["categories"][:1]},
        make_perfect_predictions(GROUND_TRUTH),
        "--class-agnostic",
    )
    assert (report["metrics"]["mAP"], report["inputs"]["objects"], get_note_counts(report)) == (
        PERFECT_MAP,
        48,
        {"objects-of-unlisted-classes": sum(a["category_id"] != 1 for a in GROUND_TRUTH["annotations"])},
    )
    assert "--class-agnostic counts" in report["notes"][0]["message"]


def test_class_agnostic_with_the_listed_classes_equals_pycocotools(run):
    ground_truth = GROUND_TRUTH | {"categories": GROUND_TRUTH["categories"][:2]}
    options = "--class-agnostic", "--classes", "1,2", "--class-map", "id", "--ignore-unknown"
    assert run.get_map(ground_truth, RESULTS, *options) == pytest.approx(
        compute_reference_map(ground_truth, RESULTS, useCats=0)
    )


def test_class_agnostic_drops_what_a_map_file_drops(run, write):
    results = [*make_perfect_predictions(GROUND_TRUTH), make_prediction(1, 9, [0, 0, 9, 9], 1)]
    assert (
        run.get_map(GROUND_TRUTH, results, "--class-agnostic", "--class-map", write("map.json", {"9": None}))
        == PERFECT_MAP
    )


def test_a_single_cls_dump_suggests_class_agnostic(run):
    results = convert_to_ultralytics(renumber_classes(make_perfect_predictions(GROUND_TRUTH), lambda c: 1))
    message = run.get_error(LABELS, results, *SIZE_OPTIONS)
    assert "--class-agnostic" in message and "--class-map" not in message
    assert run.get_map(LABELS, results, *SIZE_OPTIONS, "--class-agnostic") == PERFECT_MAP


def test_a_single_cls_text_dump_suggests_class_agnostic(run):
    rows = make_perfect_predictions(GROUND_TRUTH)
    dump = Files(make_text_files(rows, label=lambda _: 0))
    for ground_truth in LABELS, GROUND_TRUTH:
        assert "every class index is 0" in run.get_error(ground_truth, dump)
        assert run.get_map(ground_truth, dump, "--class-agnostic") == PERFECT_MAP
        assert run.get_map(ground_truth, dump, "--class-map", "index0") < 0.34
    first_class = Files(make_text_files([row for row in rows if row["category_id"] == 1]))
    assert run.report(LABELS, first_class)["classes"][0]["mAP"] == PERFECT_MAP


def test_ultralytics_json_declares_its_numbering(run):
    ground_truth = make_dataset(classes=(2,)) | {"categories": GROUND_TRUTH["categories"]}
    wrong_class = convert_to_ultralytics(
        renumber_classes(make_perfect_predictions(ground_truth), lambda c: 1)
    )
    assert run.get_map(ground_truth, wrong_class) == 0
    assert (
        run.get_map(LABELS, convert_to_ultralytics([make_prediction(1, 2, [0, 0, 3, 3])]), *SIZE_OPTIONS) == 0
    )


def test_one_class_does_not_confirm_an_unusual_numbering(run):
    """Ambiguous: a perfect model that uses the ground truth's ids, or one that predicts class 2 for every
    object."""
    message = run.get_error(
        ONLY_FIRST_LABELED, Files(make_text_files(make_perfect_predictions(ONLY_FIRST_LABELED), label=int))
    )
    assert "--class-map id " in message and "--class-map index0 " in message


def test_coco_ids_with_gaps_are_found_for_any_class_list(run, write):
    ground_truth = make_dataset(classes=range(15))
    labels = Files(make_text_files(ground_truth["annotations"], label=int))
    names = write("list.names", "".join(f"class{c}\n" for c in range(15)))
    results = convert_to_stem_ids(
        renumber_classes(make_perfect_predictions(ground_truth), cases.COCO_IDS.__getitem__)
    )
    assert run.get_map(labels, results, *SIZE_OPTIONS, "--names", names) == PERFECT_MAP


def test_ids_that_a_map_file_omits_keep_their_meaning(run, write):
    results = renumber_classes(make_perfect_predictions(GROUND_TRUTH), {1: 7, 2: 2, 3: 3}.get)
    assert run.get_map(GROUND_TRUTH, results, "--class-map", write("map.csv", "7,1\n")) == PERFECT_MAP


@pytest.mark.parametrize("content", [b"1,caf\xe9\n", b"caf\xe9,1\n"])
def test_a_map_file_must_be_utf8(run, write, content):
    message = run.get_error(GROUND_TRUTH, RESULTS, "--class-map", write("map.csv", content))
    assert "map.csv:1" in message and "save the file as UTF-8" in message


def test_an_incomplete_renumbering_is_rejected(run, write):
    results = renumber_classes(make_perfect_predictions(GROUND_TRUTH), lambda c: c - 1)
    message = run.get_error(GROUND_TRUTH, results, "--class-map", write("map.csv", "0,1\n1,2\n"))
    assert "(2)" in message and "--ignore-unknown" not in message


@pytest.mark.parametrize("options", [(), ("--ignore-unknown",)])
def test_shifted_annotation_ids_are_reported_against_the_ground_truth(run, options):
    ground_truth = GROUND_TRUTH | {
        "annotations": renumber_classes(GROUND_TRUTH["annotations"], lambda c: c - 1)
    }
    message = run.get_error(ground_truth, make_perfect_predictions(ground_truth), *options)
    assert "truth.json" in message and "results.json" not in message and "--" not in message


def make_named_files(records, names):
    return Files(make_text_files(records, "xyxy", names.get))


def test_separators_in_class_names_are_equivalent(run):
    categories = map_field(
        GROUND_TRUTH["categories"], "name", lambda name: name.replace("class", "traffic light ")
    )
    results = Files(
        make_text_files(make_perfect_predictions(GROUND_TRUTH), "xyxy", "traffic_light-{}".format)
    )
    assert run.get_map(GROUND_TRUTH | {"categories": categories}, results) == PERFECT_MAP


def test_a_synonym_does_not_become_a_new_class(run, write):
    ground_truth = make_named_files(GROUND_TRUTH["annotations"], {1: "car", 2: "bus", 3: "motorcycle"})
    results = make_named_files(make_perfect_predictions(GROUND_TRUTH), {1: "car", 2: "bus", 3: "motorbike"})
    assert "--class-map FILE" in run.get_error(ground_truth, results)
    assert (
        run.get_map(ground_truth, results, "--class-map", write("map.csv", "motorbike,motorcycle\n"))
        == PERFECT_MAP
    )


def test_category_name_overrides_category_id(run):
    results = [
        r | {"category_id": 4 - r["category_id"], "category_name": f"class{r['category_id']}"}
        for r in make_perfect_predictions(GROUND_TRUTH)
    ]
    assert run.get_map(GROUND_TRUTH, results) == PERFECT_MAP


def test_unknown_category_names_do_not_fall_back_to_ids(run):
    results = [
        r | {"category_name": f"other{r['category_id']}"} for r in make_perfect_predictions(GROUND_TRUTH)
    ]
    assert "--class-map id." in run.get_error(GROUND_TRUTH, results)
    assert (
        run.get_map(GROUND_TRUTH, [r | {"category_name": str(r["category_id"])} for r in results])
        == PERFECT_MAP
    )


@pytest.fixture
def write_dump(write, tmp_path):
    def write_files(name, results, offset):
        for file, text in make_text_files(results, label=offset.__add__).items():
            write(f"{name}/{file}", text)
        return tmp_path / name

    return write_files


def save_baseline(boxeval, ground_truth, predictions):
    boxeval("eval", ground_truth, predictions, "--json", "baseline.json")
    return "--baseline", "baseline.json"


@pytest.mark.parametrize("is_saved", [False, True])
@pytest.mark.parametrize(("labeled", "status"), [((1,), 1), ((1, 2), 2)])
def test_a_numbering_cannot_hide_wrong_classes_from_the_gate(
    boxeval, write, write_dump, is_saved, labeled, status
):
    content = make_dataset(classes=labeled) | {"categories": GROUND_TRUTH["categories"]}
    ground_truth = write("truth.json", content)
    old, new = (
        write_dump("old", make_perfect_predictions(content), -1),
        write_dump("new", make_perfect_predictions(content), 0),
    )
    baseline = save_baseline(boxeval, ground_truth, old) if is_saved else ("--baseline-predictions", old)
    boxeval("check", ground_truth, old, *baseline, "--max-drop", "0.01")
    boxeval("check", ground_truth, new, *baseline, "--max-drop", "0.01", status=status)


def compare_maps(boxeval, *paths):
    return [
        model["metrics"]["mAP"] for model in boxeval.report("compare", *paths, "--resamples", "100")["models"]
    ]


def test_compare_gives_both_models_one_numbering(boxeval, write, write_dump):
    results = make_perfect_predictions(ONLY_FIRST_LABELED)
    dumps = write_dump("old", results, -1), write_dump("new", results, 0)
    assert compare_maps(boxeval, write("truth.json", ONLY_FIRST_LABELED), *dumps) == [PERFECT_MAP, 0]


@pytest.mark.parametrize("step", [1, -1])
def test_compare_keeps_declared_or_detected_numberings(boxeval, write, write_dump, step):
    paths = [
        write("ids.json", RESULTS),
        write("yolov5.json", convert_to_stem_ids(renumber_classes(RESULTS, lambda c: c - 1))),
        write("ultralytics.json", convert_to_ultralytics(RESULTS)),
        write_dump("text", RESULTS, -1),
    ]
    expected = pytest.approx(compute_reference_map(GROUND_TRUTH, RESULTS))
    assert compare_maps(boxeval, write("truth.json", GROUND_TRUTH), *paths[::step]) == [expected] * 4


@pytest.mark.parametrize("command", ["rank", "compare"])
def test_an_inherited_numbering_that_another_outperforms_is_rejected(boxeval, write, write_dump, command):
    content = make_dataset(per_image=8)
    results = make_perfect_predictions(content)
    inputs = command, write("truth.json", content), write_dump("old", results, -1)
    # Ids 1 and 2 are on 32 objects each of the first two classes, as for one-based ids. Id 2 is also on 20
    # objects of the third class, as for the inherited zero-based ids.
    shifted = results[::3] + results[1::3] + [row | {"category_id": 2} for row in results[2:60:3]]
    new = write_dump("new", sorted(shifted, key=lambda row: -row["score"]), 0)
    assert "how the predicted class ids are numbered" in boxeval.get_error(*inputs, new, "--resamples", 100)

    rng = random.Random(0)
    untrained = write_dump("untrained", [row | {"category_id": rng.randint(1, 2)} for row in results], 0)
    boxeval(*inputs, untrained, "--resamples", 100)
