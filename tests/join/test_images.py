import random
import unicodedata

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


def make_named_dataset(names, ids=None):
    ground_truth = make_dataset(images=ids or range(1, len(names) + 1))
    for image, name in zip(ground_truth["images"], names, strict=True):
        image["file_name"] = name
    return ground_truth


def make_results_by_name(ground_truth, names):
    return [
        r | {"image_id": 0, "file_name": names[r["image_id"] - 1]}
        for r in make_perfect_predictions(ground_truth)
    ]


def make_results_by_stem(ground_truth, stems):
    return Files(make_text_files(make_perfect_predictions(ground_truth), stem=lambda i: stems[i - 1]))


@pytest.mark.parametrize(
    ("gt_names", "pred_names"),
    [
        (["val/a.jpg", "val/b.jpg"], ["a.jpg", "b.jpg"]),
        (["a.jpg", "b.jpg"], ["/data/val/a.jpg", "D:\\val\\B.JPG"]),
        (["a/1.jpg", "b/1.jpg"], ["/data/a/1.jpg", "data\\B\\1.jpg"]),
        (["1.jpg", "b/1.jpg"], ["1.jpg", "b/1.jpg"]),
        (["a.jpg", "A.jpg"], ["a.jpg", "A.jpg"]),
        (["café.jpg", "Ёж.jpg"], [unicodedata.normalize("NFD", "café.jpg"), "ёж.jpg"]),
        (["a.png", "b.png"], ["a.jpg", "b"]),
        (["007.png", "7.jpg"], ["007.png", "7.jpg"]),
    ],
)
def test_file_name_variants_join(run, gt_names, pred_names):
    ground_truth = make_named_dataset(gt_names)
    assert run.get_map(ground_truth, make_results_by_name(ground_truth, pred_names)) == PERFECT_MAP


@pytest.mark.parametrize(
    ("gt_names", "stems"),
    [
        (["a/1.jpg", "b/1.jpg"], ["a_1", "b_1"]),
        (["val/a/1.jpg", "val/b/1.jpg"], ["a_1", "b_1"]),
        (["x_jpg.rf.3f9c.jpg", "frame.001.png"], ["x_jpg.rf.3f9c", "frame.001"]),
        (["007.png", "7.jpg"], ["007", "7"]),
        (["a.jpg", "b.jpg"], ["a.jpg", "B"]),
    ],
)
def test_text_dumps_join_by_stem(run, gt_names, stems):
    ground_truth = make_named_dataset(gt_names)
    assert run.get_map(ground_truth, make_results_by_stem(ground_truth, stems)) == PERFECT_MAP


@pytest.mark.parametrize("gt_names", [["a/1.jpg", "b/1.jpg"], ["1.jpg", "b/1.jpg"]])
def test_an_ambiguous_base_name_is_rejected(run, gt_names):
    ground_truth = make_named_dataset(gt_names)
    message = run.get_error(
        ground_truth, make_results_by_name(ground_truth, ["1.jpg", "1.jpg"]), "--ignore-unknown"
    )
    assert '"1.jpg" is ambiguous' in message


def test_ids_distinguish_images_with_the_same_name(run):
    ground_truth = make_named_dataset(["1.jpg", "1.jpg"])
    assert (
        run.get_map(
            ground_truth, [r | {"file_name": "1.jpg"} for r in make_perfect_predictions(ground_truth)]
        )
        == PERFECT_MAP
    )


def test_two_images_are_not_merged_into_one(run):
    ground_truth = make_named_dataset(["a/1.jpg", "c.jpg"])
    assert "(b/1.jpg)" in run.get_error(
        ground_truth, make_results_by_name(ground_truth, ["a/1.jpg", "b/1.jpg"])
    )
    assert "both match" in run.get_error(
        ground_truth, make_results_by_name(ground_truth, ["x/1.jpg", "y/1.jpg"])
    )


def test_a_file_name_takes_precedence_over_the_id(run):
    ground_truth = make_named_dataset(["a.jpg", "b.jpg"])
    assert (
        run.get_map(
            ground_truth,
            [
                r | {"image_id": 3 - r["image_id"], "file_name": " ab"[r["image_id"]] + ".jpg"}
                for r in make_perfect_predictions(ground_truth)
            ],
        )
        == PERFECT_MAP
    )


def test_stems_written_as_ids_join_by_name(run):
    ground_truth = make_named_dataset(["0127.png", "b_2.jpg"])
    report = run.report(
        ground_truth, map_field(make_perfect_predictions(ground_truth), "image_id", {1: 127, 2: "b_2"}.get)
    )
    assert report["metrics"]["mAP"] == PERFECT_MAP
    assert get_note_counts(report)["image-ids-are-stems"] == 2


def test_an_integer_that_matches_two_stems_is_rejected(run):
    ground_truth = make_named_dataset(["007.png", "7.jpg"])
    assert '"7" is ambiguous' in run.get_error(
        ground_truth, map_field(make_perfect_predictions(ground_truth), "image_id", lambda i: 7)
    )


class TestIdsThatAreAlsoOtherImagesStems:
    ground_truth = make_named_dataset([f"{13 - i:04}.jpg" for i in range(1, 13)])

    def test_overlap_selects_stems(self, run):
        results = cases.simulate_detector(self.ground_truth, random.Random(1))
        report = run.report(
            self.ground_truth, map_field(results, "image_id", lambda i: 13 - i), "--class-map", "id"
        )
        assert "image-ids-are-stems" in get_note_counts(report)
        assert report["metrics"] == run.get_metrics(self.ground_truth, results)

    def test_overlap_selects_ids(self, run):
        report = run.report(self.ground_truth, make_perfect_predictions(self.ground_truth))
        assert (report["metrics"]["mAP"], get_note_counts(report)) == (PERFECT_MAP, {})

    def test_a_random_model_joins_by_id_with_a_note(self, run):
        rng = random.Random(2)
        report = run.report(
            self.ground_truth,
            [make_prediction(i, 1, cases.make_random_box(rng), 0.01 * i) for i in range(1, 13)],
        )
        assert "image-ids-may-be-stems" in get_note_counts(report)

    def test_a_mixture_is_rejected(self, run):
        results = map_field(
            make_perfect_predictions(self.ground_truth), "image_id", lambda i: i if i in (6, 7) else 13 - i
        )
        assert '"file_name"' in run.get_error(self.ground_truth, results)


def test_unknown_images_are_counted_and_can_be_dropped(run):
    ground_truth = make_dataset()
    results = make_perfect_predictions(ground_truth) + [
        make_prediction(image, 1, [5, 5, 9, 9], 0.99) for image in (98, 99, 99)
    ]
    assert "3 predictions are on 2 images that the ground truth does not list (98, 99)" in run.get_error(
        ground_truth, results
    )
    report = run.report(ground_truth, results, "--ignore-unknown")
    assert (report["metrics"]["mAP"], get_note_counts(report)) == (PERFECT_MAP, {"unknown-images": 3})


def test_predictions_for_another_split_name_it(run, write):
    ground_truth = make_dataset(images=(1, 2))
    for split, image in (("val", 1), ("test", 2)):
        write(f"set/images/{split}/img{image}.jpg", b"")
        write(
            f"set/labels/{split}/img{image}.txt",
            make_text_files(ground_truth["annotations"])[f"img{image}.txt"],
        )
    config = write(
        "set/data.yaml", "train: images/val\nval: images/val\ntest: images/test\nnames: [a, b, c]\n"
    )
    dump = Files(make_text_files([r for r in make_perfect_predictions(ground_truth) if r["image_id"] == 2]))
    assert "--split test" in run.get_error(config, dump, "--image-size", "640x480")
    assert run.get_map(config, dump, "--split", "test", "--image-size", "640x480") == PERFECT_MAP


def test_a_label_directory_gains_predicted_background_images(run):
    ground_truth = make_dataset(images=(1, 2), classes=(1,), per_image=1)
    labels = Files(make_text_files(ground_truth["annotations"]))
    false_positives = [make_prediction(image, 1, [5, 5, 9, 9], 0.99) for image in range(3, 10)]
    dump = Files(make_text_files(make_perfect_predictions(ground_truth) + false_positives[:2]))
    report = run.report(labels, dump)
    assert (report["inputs"]["images"], get_note_counts(report)["background-images"]) == (4, 2)
    assert report["metrics"]["mAP"] == pytest.approx(0.5)
    assert run.get_map(labels, dump, "--ignore-unknown") == PERFECT_MAP
    assert "7 images" in run.get_error(
        labels, Files(make_text_files(make_perfect_predictions(ground_truth) + false_positives))
    )


@pytest.mark.parametrize("name", ["img{}.jpg".format, lambda i: f"{i % 12 + 1}.jpg"])
def test_a_table_joins_by_its_image_ids(run, write, name):
    ground_truth = make_dataset()
    ground_truth["images"] = [image | {"file_name": name(image["id"])} for image in ground_truth["images"]]
    rows = [
        [r["image_id"], r["category_id"], *r["bbox"], r["score"]]
        for r in make_perfect_predictions(ground_truth)
    ]
    lines = ["image_id,category_id,x,y,w,h,score", *(",".join(map(str, row)) for row in rows)]
    assert run.get_map(ground_truth, write("found.csv", "\n".join(lines))) == PERFECT_MAP


def test_a_stem_may_end_in_an_image_extension(run):
    ground_truth = make_dataset()
    ground_truth["images"] = [
        image | {"file_name": image["file_name"] + ".png"} for image in ground_truth["images"]
    ]
    assert (
        run.get_map(
            ground_truth,
            Files(make_text_files(make_perfect_predictions(ground_truth), stem="img{}.jpg".format)),
        )
        == PERFECT_MAP
    )
