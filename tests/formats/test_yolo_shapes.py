"""Polygons, keypoints and rotated boxes in YOLO labels and text dumps."""

import math

import pytest

from support.box_files import encode_image, get_note_counts

WIDTH, HEIGHT = 130, 70
DIAMOND = [(50, 10), (90, 35), (50, 60), (10, 35)]
PENTAGON = [(10, 10), (30, 8), (41, 20), (25, 33), (9, 25)]


def normalize(points, number_format="g"):
    return " ".join(
        f"{value:{number_format}}" for x, y, *rest in points for value in (x / WIDTH, y / HEIGHT, *rest)
    )


@pytest.fixture
def write_run(write):
    def write_files(labels, predictions, config="", run="run"):
        write("set/data.yaml", f"val: images\nnames: [cat]\n{config}")
        write("set/images/a.png", encode_image((WIDTH, HEIGHT), "PNG"))
        write("set/labels/a.txt", "".join(f"0 {row}\n" for row in labels))
        write(f"{run}/labels/a.txt", "".join(f"0 {row} 0.9\n" for row in predictions))
        return "eval", "set/data.yaml", run

    return write_files


def get_types(report):
    return report["settings"].get("iou_types", ["bbox"])


def assert_overlap(boxeval, arguments, expected):
    """The one prediction matches just below `expected`, and not just above."""
    for threshold, ap in ((expected - 1e-4, 1), (expected + 1e-4, 0)):
        if threshold < 1:
            assert boxeval.report(*arguments, "--iou", threshold)["metrics"]["mAP"] == pytest.approx(ap)


@pytest.mark.parametrize("offset", [0, 0.25])
def test_a_copy_of_a_polygon_label_is_perfect(boxeval, write_run, offset):
    points = [(x + offset, y + offset) for x, y in PENTAGON]
    arguments = write_run([normalize(points, ".6f")], [normalize(points[2:] + points[:2])])
    assert get_types(boxeval.report(*arguments)) == ["segm"]
    assert_overlap(boxeval, arguments, 1)


@pytest.mark.parametrize(("last", "expected"), [(19, 1), (14, 25 / 100), (14.2, 16 / 100)])
def test_only_integer_vertices_are_pixel_indices(boxeval, write_run, last, expected):
    """The label covers the pixels 10 to 19 on both axes."""

    assert_overlap(boxeval, write_run([normalize(make_square(20))], [normalize(make_square(last))]), expected)


def test_masks_need_image_sizes(boxeval, write_run, tmp_path):
    arguments = write_run([normalize(PENTAGON)], [normalize(PENTAGON)])
    (tmp_path / "set/images/a.png").unlink()
    assert "--image-size" in boxeval.get_error(*arguments)
    for option in (["--image-size", f"{WIDTH}x{HEIGHT}"], ["--iou-type", "bbox"]):
        assert boxeval.report(*arguments, *option)["metrics"]["mAP"] == pytest.approx(1)
    boxeval("lint", "set/data.yaml")


def test_a_box_row_does_not_change_the_primary_type(boxeval, write_run):
    polygon, box = normalize(PENTAGON), ".8 .8 .1 .1"
    arguments = write_run([polygon, box], [polygon])
    message = boxeval.get_error(*arguments)
    assert "set/labels/a.txt: record 2" in message
    assert "--iou-type bbox" in message
    assert boxeval.report(*arguments, "--iou-type", "bbox")["metrics"]["mAP"] == pytest.approx(51 / 101)
    report = boxeval.report(*write_run([polygon, box], [box]))
    assert (get_types(report), report["metrics"]["mAP"]) == (["bbox"], pytest.approx(51 / 101))


def get_fill(boxeval, arguments):
    (note,) = (note for note in boxeval.report(*arguments)["notes"] if note["code"] == "polygon-fill")
    return note["message"]


def make_square(end):
    return [(10, 10), (12, 10), (end, 10), (end, end), (10, end)]


@pytest.mark.parametrize("number_format", [".3f", ".4f", ".5f", ".6f", ".3g", ".4g", ".17g"])
def test_pixel_indices_have_the_precision_of_the_dump(boxeval, write_run, number_format):
    label = normalize(make_square(20))
    arguments = write_run([label], [normalize(make_square(19), number_format)])
    assert boxeval.report(*arguments, "--iou", 1)["metrics"]["mAP"] == pytest.approx(1)
    assert "outline included" in get_fill(boxeval, arguments)
    write_run([label], [normalize(make_square(19.2), number_format)])
    assert "not pixel indices" in get_fill(boxeval, arguments)
    write_run([label], [normalize(make_square(20), number_format)])
    assert "copy the labels" in get_fill(boxeval, arguments)


@pytest.mark.parametrize(("ends", "expected"), [((19, 18, 17.2), 3), ((19, 17.2), 0)])
def test_the_majority_decides_the_fill_of_all_polygons(boxeval, write_run, ends, expected):
    arguments = write_run([normalize(PENTAGON)], [normalize(make_square(end)) for end in ends])
    assert ("outline included" in get_fill(boxeval, arguments)) == bool(expected)
    assert get_note_counts(boxeval.report(*arguments))["polygon-fill"] == len(ends)


@pytest.mark.parametrize(("side", "expected"), [(601, "outline included"), (611, "too few decimals")])
def test_coarse_coordinates_do_not_show_pixel_indices(boxeval, write, side, expected):
    """Six random coordinates fit with the probability (side * 0.001002) ** 6: 4.8% and 5.3%."""
    write("labels/a.txt", "0 .1 .1 .5 .1 .5 .5\n")
    write("run/a.txt", f"0 {' '.join(f'{index / side:.3f}' for index in (70, 71, 300, 72, 301, 302))} 0.9\n")
    assert expected in get_fill(boxeval, ["eval", "labels", "run", "--image-size", f"{side}x{side}"])


def test_image_size_applies_to_background_images(boxeval, write, write_run, tmp_path):
    write_run([normalize(PENTAGON)], [normalize(PENTAGON)])
    (tmp_path / "set/images/a.png").unlink()
    (tmp_path / "set/images").rmdir()
    (tmp_path / "set/data.yaml").unlink()
    write("run/labels/b.txt", f"0 {normalize(PENTAGON)} 0.95\n")
    report = boxeval.report("eval", "set/labels", "run", "--image-size", f"{WIDTH}x{HEIGHT}")
    assert report["metrics"]["mAP_small"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("run", "name", "content", "expected"),
    [
        ("run", "args.yaml", "mode: val\r\ntask: obb\r\n", "obb"),
        ("runs/obb/val", "args.yaml", "task: segment", "segm"),
        ("run", "predictions.json", '[{"rbox": [1, 2, 3, 4, 0]}]', "obb"),
        ("run", "predictions_txt/Task1_cat.txt", "", "obb"),
        ("runs/obb/predict2", "log", "", "obb"),
        ("runs/segment/val", "log", "", "segm"),
    ],
)
def test_the_run_directory_decides_four_corners(boxeval, write, write_run, run, name, content, expected):
    write_run([normalize(DIAMOND)], [normalize(DIAMOND)], run=run)
    write(f"{run}/{name}", content)
    report = boxeval.report("eval", "set/data.yaml", f"{run}/labels")
    assert (get_types(report), report["metrics"]["mAP"]) == ([expected], pytest.approx(1))


def test_ambiguous_corners_need_the_iou_type(boxeval, write_run):
    arguments = write_run([normalize(DIAMOND)], [normalize(DIAMOND)])
    assert "--iou-type obb or --iou-type segm" in boxeval.get_error(*arguments)
    for iou_type in ("obb", "segm", "bbox"):
        assert boxeval.report(*arguments, "--iou-type", iou_type)["metrics"]["mAP"] == pytest.approx(1)


def test_another_vertex_count_in_either_input_means_polygons(boxeval, write_run):
    quads, mixed = [normalize(DIAMOND)], [normalize(DIAMOND), normalize(PENTAGON)]
    for labels, predictions in ((quads, mixed), (mixed, quads)):
        arguments = write_run(labels, predictions)
        assert get_types(boxeval.report(*arguments)) == ["segm"]
        assert "a.txt: record 2: a polygon" in boxeval.get_error(*arguments, "--iou-type", "obb")


def test_four_corners_against_boxes_stay_boxes(boxeval, write_run):
    report = boxeval.report(*write_run([normalize(DIAMOND)], [normalize([(50, 35), (80, 50)])]))
    assert (get_types(report), report["metrics"]["mAP"]) == (["bbox"], pytest.approx(1))


def test_rotated_boxes_are_not_their_bounds(boxeval, write_run):
    bounds = [(10, 10), (90, 10), (90, 60), (10, 60)]
    assert_overlap(boxeval, write_run([normalize(DIAMOND)], [normalize(bounds)], run="runs/obb/val"), 0.5)


BOX = normalize([(60, 35), (80, 50)])


def compute_similarity(distance, sigma):
    return math.exp(-(distance**2) / (2 * sigma) ** 2 / (0.53 * 80 * 50) / 2)


@pytest.mark.parametrize(
    ("stride", "unlabeled"), [(3, f"{normalize([(99, 9)])} 0"), (3, "-1 -1 0"), (2, "0 0"), (2, "-1 -1")]
)
@pytest.mark.parametrize("sigma", [0.1, None])
def test_oks_of_the_labeled_keypoints(boxeval, write_run, stride, unlabeled, sigma):
    visible, confidence = (2,) * (stride - 2), (0.3,) * (stride - 2)
    label = f"{BOX} {normalize([(40, 20, *visible), (70, 50, *visible)])} {unlabeled}"
    prediction = f"{BOX} {normalize([(40, 20, *confidence), (76, 58, *confidence), (30, 30, *confidence)])}"
    sigmas = f"kpt_oks_sigmas: [0.2, {sigma}, 0.2]" if sigma else ""
    arguments = write_run([label], [prediction], f"kpt_shape: [3, {stride}]\n{sigmas}")
    assert get_types(boxeval.report(*arguments)) == ["bbox", "keypoints"]
    expected = (1 + compute_similarity(10, sigma or 1 / 3)) / 2
    assert_overlap(boxeval, [*arguments, "--iou-type", "keypoints"], expected)


def test_visibility_flags_give_the_keypoint_count_without_a_data_yaml(boxeval, write_run, tmp_path):
    points = [(40, 20), (70, 50)]
    write_run([f"{BOX} {normalize((*point, 2) for point in points)}"], [f"{BOX} {normalize(points)}"])
    (tmp_path / "set/data.yaml").unlink()
    report = boxeval.report("eval", "set/labels", "run")
    assert report["iou_types"]["keypoints"]["metrics"]["mAP"] == pytest.approx(1)


@pytest.mark.parametrize("point", ["40 20 2", "-1 -1 2"])
def test_a_labeled_keypoint_far_outside_the_image_fails_only_keypoints(boxeval, write_run, point):
    arguments = write_run([f"{BOX} {point}"], [f"{BOX} .5 .5 .9"], "kpt_shape: [1, 3]")
    assert "iou-type-skipped" in get_note_counts(boxeval.report(*arguments))
    assert "a.txt: record 1: keypoint 1" in boxeval.get_error(*arguments, "--iou-type", "keypoints")


def test_malformed_skeleton_keys(boxeval, write_run):
    rows = [f"{BOX} .5 .5 .4 .4"]
    arguments = write_run(rows, rows, "kpt_shape: [2, 2]\nkpt_oks_sigmas: [0.1]")
    assert "`kpt_oks_sigmas` must list 2 numbers" in boxeval.get_error(*arguments)
    boxeval(*arguments, "--iou-type", "bbox")
    write_run(rows, rows, "kpt_shape: [2, 2]\nflip_idx: [0, 2]\nkpt_names: {0: [a], 1: b}")
    assert "flip-indices-ignored" in get_note_counts(boxeval.report(*arguments))
