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

GROUND_TRUTH = make_dataset()
COCO = make_dataset(images=range(1, 41), classes=cases.COCO_IDS)
LABELS = Files(make_text_files(GROUND_TRUTH["annotations"]))
SIZE_OPTIONS = ("--image-size", "640x480")


def renumber_classes(results, convert):
    return map_field(results, "category_id", convert)


def convert_to_ultralytics(results):
    return [r | {"image_id": f"img{r['image_id']}", "file_name": f"img{r['image_id']}.jpg"} for r in results]


@pytest.mark.parametrize(
    ("ground_truth", "convert", "name"),
    [
        (GROUND_TRUTH, lambda c: c - 1, "index0"),
        (make_dataset(classes=(0, 1, 2)), lambda c: c + 1, "index1"),
        (make_dataset(classes=(2, 5, 9)), lambda c: c - 1, "id+1"),
        (make_dataset(classes=(2, 5, 9)), lambda c: c + 1, "id-1"),
        (COCO, cases.COCO_IDS.index, "index0"),
        (COCO, lambda c: cases.COCO_IDS.index(c) + 1, "index1"),
        (make_dataset(classes=(1, 18, 44, 90)), cases.COCO_IDS.index, "coco91"),
        (make_dataset(images=range(1, 41), classes=range(80)), cases.COCO_IDS.__getitem__, "coco91"),
    ],
)
def test_another_numbering_is_rejected_with_the_matching_class_map(run, ground_truth, convert, name):
    results = cases.simulate_detector(ground_truth, random.Random(1))
    assert f"--class-map {name}." in run.get_error(ground_truth, renumber_classes(results, convert))
    assert f"--class-map {name}." in run.get_error(
        ground_truth, renumber_classes(results, convert), "--ignore-unknown"
    )
    assert run.get_metrics(
        ground_truth, renumber_classes(results, convert), "--class-map", name
    ) == run.get_metrics(ground_truth, results)


def test_a_shift_is_rejected_even_if_every_id_is_known(run):
    ground_truth = GROUND_TRUTH | {"categories": [{"id": 0, "name": "parent"}, *GROUND_TRUTH["categories"]]}
    results = renumber_classes(make_perfect_predictions(ground_truth), lambda c: c - 1)
    assert "--class-map id+1" in run.get_error(ground_truth, results)
    assert run.get_map(ground_truth, results, "--class-map", "id") < 0.05


def test_a_single_class_mapped_to_the_empty_supercategory_is_rejected(run):
    ground_truth = make_dataset(classes=(1,)) | {
        "categories": [{"id": 0, "name": "cats"}, {"id": 1, "name": "cats"}]
    }
    assert "--class-map id+1" in run.get_error(
        ground_truth, renumber_classes(make_perfect_predictions(ground_truth), lambda c: 0)
    )


def test_one_based_indices_are_rejected_where_only_later_classes_differ(run):
    ground_truth = make_dataset(classes=(1, 2, 3, 14, 15)) | {"categories": COCO["categories"]}
    assert "--class-map index1" in run.get_error(
        ground_truth,
        renumber_classes(make_perfect_predictions(ground_truth), lambda c: cases.COCO_IDS.index(c) + 1),
    )


def test_an_unknown_class_is_not_mistaken_for_an_offset(run):
    results = [r for r in make_perfect_predictions(GROUND_TRUTH) if r["category_id"] != 1] + [
        make_prediction(1, 4, [5, 5, 9, 9])
    ]
    assert "index" not in run.get_error(GROUND_TRUTH, results)
    report = run.report(GROUND_TRUTH, results, "--ignore-unknown")
    assert (report["metrics"]["mAP"], get_note_counts(report)) == (
        pytest.approx(2 / 3),
        {"unknown-classes": 1},
    )


@pytest.mark.parametrize(("offset", "name"), [(0, "index0"), (1, "index1")])
def test_yolo_results_use_the_detected_numbering(run, offset, name):
    results = cases.simulate_detector(GROUND_TRUTH, random.Random(3))
    report = run.report(
        LABELS, convert_to_ultralytics(renumber_classes(results, lambda c: c - 1 + offset)), *SIZE_OPTIONS
    )
    assert report["metrics"]["mAP"] == pytest.approx(run.get_map(GROUND_TRUTH, results))
    assert any(f"--class-map {name}" in note["message"] for note in report["notes"])


def convert_to_stem_ids(results):
    return map_field(results, "image_id", "img{}".format)


def test_overlap_decides_where_the_id_range_cannot(run):
    ground_truth = make_dataset(classes=(1, 2, 3, 4))
    middle = [r for r in make_perfect_predictions(ground_truth) if r["category_id"] in (2, 3)]
    for offset in (-1, 0):
        assert run.get_map(
            ground_truth, convert_to_stem_ids(renumber_classes(middle, offset.__add__))
        ) == pytest.approx(2 / 4)


def test_ambiguous_numbering_is_rejected(run):
    results = convert_to_stem_ids([make_prediction(1, 2, [0, 0, 3, 3])])
    message = run.get_error(GROUND_TRUTH, results)
    assert "--class-map id " in message
    assert "--class-map index0 " in message
    assert run.get_map(GROUND_TRUTH, results, "--class-map", "index0") == 0
    assert run.get_map(GROUND_TRUTH, results, "--class-agnostic") == 0


def test_the_id_range_alone_can_decide(run):
    assert (
        run.get_map(
            GROUND_TRUTH, convert_to_ultralytics([make_prediction(1, c, [0, 0, 3, 3]) for c in (1, 3)])
        )
        == 0
    )


def test_yolo_text_maps_to_coco_ids_by_index(run):
    assert (
        run.get_map(COCO, Files(make_text_files(make_perfect_predictions(COCO), label=cases.COCO_IDS.index)))
        == PERFECT_MAP
    )


def test_coco91_results_map_to_yolo_labels(run):
    labels = Files(make_text_files(COCO["annotations"], label=cases.COCO_IDS.index))
    assert (
        run.get_map(labels, convert_to_ultralytics(make_perfect_predictions(COCO)), *SIZE_OPTIONS)
        == PERFECT_MAP
    )


def test_class_lists_in_different_orders_are_detected(run):
    swap = {1: 3, 2: 2, 3: 1}.get
    dump = Files(make_text_files(renumber_classes(make_perfect_predictions(GROUND_TRUTH), swap)))
    assert "another order" in run.get_error(LABELS, dump)
    assert run.get_map(LABELS, dump, "--class-map", "id") == pytest.approx(1 / 3, abs=0.02)
    assert "class-order" in get_note_counts(
        run.report(GROUND_TRUTH, renumber_classes(make_perfect_predictions(GROUND_TRUTH), swap))
    )


def test_names_join_case_insensitively(run):
    assert (
        run.get_map(
            GROUND_TRUTH,
            Files(make_text_files(make_perfect_predictions(GROUND_TRUTH), "xyxy", "CLASS{}".format)),
        )
        == PERFECT_MAP
    )


def test_a_repeated_name_means_the_class_with_objects(run):
    ground_truth = GROUND_TRUTH | {"categories": [{"id": 0, "name": "class1"}, *GROUND_TRUTH["categories"]]}
    assert (
        run.get_map(
            ground_truth,
            Files(make_text_files(make_perfect_predictions(GROUND_TRUTH), "xyxy", "class{}".format)),
        )
        == PERFECT_MAP
    )


def test_new_names_are_listed_only_where_no_list_is_declared(run):
    extra = [make_prediction(1, c, [5, 5, 9, 9]) for c in (9, 0)]
    dump = Files(make_text_files(make_perfect_predictions(GROUND_TRUTH) + extra, "xyxy", "class{}".format))
    assert "(class9, class0)" in run.get_error(GROUND_TRUTH, dump)
    report = run.report(Files(make_text_files(GROUND_TRUTH["annotations"], "xyxy", "class{}".format)), dump)
    assert [c["name"] for c in report["classes"]] == ["class1", "class2", "class3", "class0", "class9"]
    assert (report["metrics"]["mAP"], get_note_counts(report)["predicted-only-classes"]) == (PERFECT_MAP, 2)


def test_names_against_numeric_classes_require_the_names_option(run, write):
    dump = Files(make_text_files(make_perfect_predictions(GROUND_TRUTH), "cxcywhn", "class{}".format))
    assert "--names" in run.get_error(LABELS, dump)
    assert (
        run.get_map(LABELS, dump, "--names", write("list.names", "class1\nclass2\nclass3\n")) == PERFECT_MAP
    )


def test_names_option_maps_ids_for_ground_truth_without_ids(run, write):
    ground_truth = Files(
        make_text_files(GROUND_TRUTH["annotations"], "xyxy", {1: "zebra", 2: "ant", 3: "mole"}.get)
    )
    results = convert_to_ultralytics(make_perfect_predictions(GROUND_TRUTH))
    assert "--names" in run.get_error(ground_truth, results)
    assert (
        run.get_map(ground_truth, results, "--names", write("list.names", "zebra\nant\nmole\n"))
        == PERFECT_MAP
    )


@pytest.mark.parametrize(
    "content",
    [
        "10,1\n20,2\n30,3\n",
        "\ufeffpredicted;truth\r\n10;class1\r\n20;class2\r\n30;3\r\n",
        "truth,predicted\nclass1,10\nclass2,20\nclass3,30\n",
        "10.0,1.0\n2e1,2.0\n30,3\n",
        "note,from,to\na,10,1\nb,20,2\nc,30,3\n",
        '{"10": 1, "20": "class2", "30": "3"}',
    ],
)
def test_a_map_file_renames_classes(run, write, content):
    results = renumber_classes(make_perfect_predictions(GROUND_TRUTH), lambda c: 10 * c)
    assert run.get_map(GROUND_TRUTH, results, "--class-map", write("map", content)) == PERFECT_MAP


@pytest.mark.parametrize("source", ["Caf\u00e9 chair", "cafe\u0301 chair", "caf\u00e9_chair"])
def test_a_map_file_may_spell_a_predicted_name_differently(run, write, source):
    box = [10, 10, 50, 50]
    results = [{"image_id": 1, "category_name": "caf\u00e9 chair", "bbox": box, "score": 0.9}]
    class_map = write("map.csv", f"{source},class1\n")
    assert (
        run.get_map(cases.make_ground_truth([(1, 1, box)]), results, "--class-map", class_map) == PERFECT_MAP
    )


def test_a_map_file_may_merge_and_drop_classes(run, write):
    ground_truth = cases.make_ground_truth([(1, 1, [10, 10, 50, 50]), (1, 1, [90, 90, 50, 50])])
    results = [
        make_prediction(1, 0, [10, 10, 50, 50]),
        make_prediction(1, 1, [90, 90, 50, 50]),
        make_prediction(1, 2, [0, 0, 9, 9], 1),
    ]
    report = run.report(ground_truth, results, "--class-map", write("map.json", ["class1", 1, None]))
    assert (report["metrics"]["mAP"], get_note_counts(report)) == (PERFECT_MAP, {"classes-mapped-out": 1})


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1,1\n1,2\n", "map:2: "),
        ("1,1,1\n", "two columns"),
        ("1,1\n,2\n", "map:2: the predicted class is missing"),
        ('{"1": 1,\n "2" 2}', "map:2:"),
        ('{"1": [1]}', "class name"),
        ("1,zebra\n2,2\n3,3\n", '"zebra"'),
        ("1,1\n2,2\n3,4\n", '"4"'),
    ],
)
def test_an_invalid_map_file_is_rejected(run, write, content, expected):
    assert expected in run.get_error(
        GROUND_TRUTH, make_perfect_predictions(GROUND_TRUTH), "--class-map", write("map", content)
    )


def test_a_mistyped_map_lists_the_numberings(run):
    assert "index0, index1" in run.get_error(
        GROUND_TRUTH, make_perfect_predictions(GROUND_TRUTH), "--class-map", "idx0"
    )


def test_a_non_numeric_class_id_is_a_name(run):
    assert (
        run.get_map(GROUND_TRUTH, renumber_classes(make_perfect_predictions(GROUND_TRUTH), "class{}".format))
        == PERFECT_MAP
    )
    ground_truth = make_dataset(classes=("x", "y"))
    ground_truth["categories"] = [{"id": "x", "name": "y"}, {"id": "y", "name": "x"}]
    assert run.get_map(ground_truth, make_perfect_predictions(ground_truth)) == PERFECT_MAP


def test_names_that_are_numbers_count_as_ids(run):
    ground_truth = make_dataset(classes=range(12))
    box_template = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>"
    directory = Files()
    for image in ground_truth["images"]:
        objects = "".join(
            f"<object><name>{a['category_id']}</name><bndbox>{box_template.format(*a['bbox'])}</bndbox></object>"
            for a in cases.convert_boxes(ground_truth["annotations"], "xyxy")
            if a["image_id"] == image["id"]
        )
        directory[f"img{image['id']}.xml"] = f"<annotation>{objects}</annotation>"
    assert (
        run.get_map(
            directory,
            convert_to_ultralytics(renumber_classes(make_perfect_predictions(ground_truth), lambda c: c + 1)),
        )
        == PERFECT_MAP
    )


def add_supercategory(ground_truth):
    """As in Roboflow exports: class 0 is only the supercategory of the other classes."""
    members = [category | {"supercategory": "things"} for category in ground_truth["categories"]]
    return ground_truth | {"categories": [{"id": 0, "name": "things", "supercategory": "none"}, *members]}


@pytest.mark.parametrize("confusion", [0, 0.5, 1])
def test_a_supercategory_decides_the_numbering_of_a_confused_model(run, confusion):
    base_dataset = make_dataset()
    ground_truth, results = (
        add_supercategory(base_dataset),
        cases.simulate_detector(base_dataset, random.Random(1), confusion=confusion),
    )
    expected = pytest.approx(run.get_map(base_dataset, results), abs=1e-9)
    assert run.get_map(ground_truth, Files(make_text_files(results))) == expected
    assert run.get_map(ground_truth, map_field(results, "image_id", "img{}".format)) == expected


@pytest.mark.parametrize("images", [[1], range(1, 13)])
def test_results_that_map_to_a_supercategory_are_rejected(run, images):
    base_dataset = make_dataset(images, per_image=len(images) // 3 or 1)
    results = cases.simulate_detector(
        base_dataset, random.Random(2), confusion=0.5 * (len(images) > 1), fp_per_image=0
    )
    shifted = map_field(results, "category_id", lambda c: c - 1)
    assert "--class-map id+1" in run.get_error(add_supercategory(base_dataset), shifted)
    assert run.get_map(add_supercategory(base_dataset), shifted, "--class-map", "id+1") == run.get_map(
        base_dataset, results
    )


def test_a_model_trained_with_the_supercategory_may_predict_it(run):
    base_dataset = make_dataset()
    results = [
        *make_perfect_predictions(base_dataset),
        make_prediction(1, 0, base_dataset["annotations"][0]["bbox"], 1),
    ]
    assert run.get_map(add_supercategory(base_dataset), results) == PERFECT_MAP
    assert (
        run.get_map(add_supercategory(base_dataset), map_field(results, "image_id", "img{}".format))
        == PERFECT_MAP
    )


def test_a_model_with_other_classes_gets_the_names_suggestion(run):
    ground_truth = make_dataset()
    assert "--names FILE" in run.get_error(
        ground_truth, Files(make_text_files(make_perfect_predictions(ground_truth), label=lambda c: c + 14))
    )


def test_an_ambiguous_numbering_reports_when_nothing_overlaps(run):
    ground_truth = cases.make_ground_truth([(1, 2, [0, 0, 50, 50])], classes=(1, 2, 3))
    message = run.get_error(ground_truth, [make_prediction("img1", 2, [300, 300, 50, 50])])
    assert "no prediction checked overlaps an object" in message
