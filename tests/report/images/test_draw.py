"""`errors --draw`. Pillow reads the files."""

import numpy as np
import pytest
from PIL import Image

from support.tiny import make_box, make_ground_truth

GREEN, TP_COLOR, FP_COLOR, FN_COLOR = (0, 96, 0), (0x1D, 0x8F, 0xE8), (0xE5, 0x25, 0x4B), (0xF0, 0xA0, 0x00)


def count_pixels(path, color, region):
    pixels = np.asarray(Image.open(path).crop(region), int)
    return int((np.abs(pixels - color).max(axis=2) < 40).sum())


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


@pytest.fixture
def make_inputs(pair):
    """make_inputs(*names): an image of each name, where the n-th has n missed objects."""

    def write_inputs(*names):
        objects = [make_box(20 * x, image=image + 1) for image in range(len(names)) for x in range(image + 1)]
        data = make_ground_truth(*objects)
        data["images"] = [
            {"id": i, "file_name": name, "width": 200, "height": 50} for i, name in enumerate(names, 1)
        ]
        return pair(data, [])

    return write_inputs


def test_each_kind_is_drawn_in_its_color_with_a_label_and_a_legend(boxeval, pair, tmp_path):
    Image.new("RGB", (640, 200), GREEN).save(tmp_path / "a.png")
    data = make_ground_truth(make_box(20, 50, 100, 100), make_box(220, 50, 100, 100))
    data["images"] = [{"id": 1, "file_name": "a.png"}]
    predictions = [make_box(x, 50, 100, 100, score=score) for x, score in ((20, 0.9), (420, 0.8), (530, 0.1))]
    output = boxeval("errors", *pair(data, predictions), "--conf", 0.5, "--draw", "out")
    assert "blank-images" not in output.stderr
    path = tmp_path / "out/a_errors.jpg"
    width, height = Image.open(path).size
    for x, color in ((20, TP_COLOR), (220, FN_COLOR), (420, FP_COLOR)):
        assert count_pixels(path, color, (x + 98, 50, x + 102, 150)) > 40  # its right edge
        assert count_pixels(path, color, (x, 35, x + 30, 48)) > 150  # its label
        assert count_pixels(path, color, (0, 200, width, height)) > 10  # the legend
        assert count_pixels(path, GREEN, (x + 10, 60, x + 90, 140)) == 80 * 80
    assert count_pixels(path, GREEN, (528, 0, 640, 190)) == 112 * 190


def test_further_iou_types_are_drawn_as_their_shapes(boxeval, pair, tmp_path):
    shapes = {"segmentation": [[100, 100, 300, 100, 100, 300]], "obb": [200, 200, 283, 8, -np.pi / 4]}
    data = make_ground_truth(
        make_box(100, 100, 200, 200, **shapes), make_box(100, 100, 200, 200, category=2, **shapes), names="ab"
    )
    inputs = pair(data, [make_box(100, 100, 200, 200, score=0.9, **shapes)] * 2)
    output = boxeval("errors", *inputs, "--iou-type", "bbox,segm,obb", "--conf", 0.5, "--draw", "out")
    assert "[blank-images]" in output.stderr
    assert list_names(tmp_path / "out") == ["1_errors.jpg", "1_errors_obb.jpg", "1_errors_segm.jpg"]
    for suffix in ("", "_segm", "_obb"):
        path = tmp_path / f"out/1_errors{suffix}.jpg"
        assert bool(count_pixels(path, FP_COLOR, (190, 190, 210, 210))) == bool(suffix)  # the diagonal
        assert bool(count_pixels(path, FP_COLOR, (290, 290, 310, 310))) != bool(suffix)  # the box's corner


def test_names_stay_in_the_directory_and_are_distinct(boxeval, make_inputs, tmp_path):
    names = [
        "../up.jpg",
        f"{tmp_path}/absolute.jpg",
        "a/b.jpg",
        "a_b.jpg",
        "A\\B.png",
        "c:d\n?.jpg",
        "é" * 200 + "x.jpg",
    ]
    inputs = make_inputs(*names)
    boxeval("errors", *inputs, "--draw", "out/all")
    assert list_names(tmp_path) == ["gt.json", "out", "pred.json"]
    assert list_names(tmp_path / "out") == ["all"]
    assert set(list_names(tmp_path / "out/all")) == {
        "___up_errors.jpg",
        "absolute_errors.jpg",
        "a_b_errors.jpg",
        "a_b_errors.4.jpg",
        "A_B_errors.5.jpg",
        "c_d___errors.jpg",
        "_" + "é" * 89 + "x_errors.jpg",
    }
    boxeval("errors", *make_inputs(*names[:5]), "--draw", "worst", "--top", 2)
    assert list_names(tmp_path / "worst") == ["A_B_errors.5.jpg", "a_b_errors.4.jpg"]


def test_only_its_own_files_are_replaced(boxeval, make_inputs, write, tmp_path):
    for _ in range(2):
        boxeval("errors", *make_inputs("a.jpg"), "--draw", "out")
    drawn = (tmp_path / "out/a_errors.jpg").read_bytes()
    inputs = make_inputs("a.jpg", "a_errors.jpg")
    assert "a source image" in boxeval.get_error("errors", *inputs, "--image-dir", "out", "--draw", "out")
    assert (tmp_path / "out/a_errors.jpg").read_bytes() == drawn

    photo = write("photos/a_errors_errors.jpg", b"a photograph")
    assert "would overwrite" in boxeval.get_error("errors", *inputs, "--draw", "photos")
    assert list_names(photo.parent) == [photo.name]
    (tmp_path / "links").mkdir()
    (tmp_path / "links/a_errors.jpg").symlink_to(tmp_path / "out/a_errors.jpg")
    assert "a symbolic link" in boxeval.get_error("errors", *inputs, "--draw", "links")


def test_a_small_image_is_enlarged_with_its_boxes(boxeval, make_inputs, tmp_path):
    image = Image.new("RGB", (200, 50))
    image.paste(GREEN, (100, 25, 200, 50))
    image.save(tmp_path / "a.png")
    boxeval("errors", *make_inputs("a.png"), "--draw", "out")
    assert count_pixels(tmp_path / "out/a_errors.jpg", GREEN, (100, 0, 480, 100)) == 200 * 50
    assert count_pixels(tmp_path / "out/a_errors.jpg", FN_COLOR, (18, 0, 22, 20))


@pytest.mark.parametrize(("size", "is_distorted"), [((50, 200), True), ((200, 60), True), ((99, 25), False)])
def test_another_aspect_ratio_is_reported(boxeval, make_inputs, tmp_path, size, is_distorted):
    Image.new("RGB", size).save(tmp_path / "a.png")
    inputs = make_inputs("a.png")
    message = "the file is {}x{}, but the ground truth says 200x50".format(*size)
    output = boxeval("errors", *inputs, "--draw", "out", "--html", "-")
    assert (message in output.stderr) == ("[distorted-images]" in output.stderr) == is_distorted
    assert (message in output.stdout) == is_distorted
    assert (message in boxeval("eval", *inputs, "--html", "-").stdout) == is_distorted


def test_images_of_an_earlier_run_are_reported_and_kept(boxeval, make_inputs, write, tmp_path):
    inputs = make_inputs("a.jpg", "b.jpg")
    write("out/photo_errors.jpg", b"a photograph")
    assert "stale-images" not in boxeval("errors", *inputs, "--draw", "out").stderr
    stderr = boxeval("errors", *inputs, "--draw", "out", "--top", 1).stderr
    assert "1 image that an earlier run drew (a_errors.jpg)" in stderr
    assert len(list_names(tmp_path / "out")) == 3


def test_a_missing_glyph_gives_one_warning(boxeval, pair):
    inputs = pair(make_ground_truth(make_box(0), names=("a\U000dfff0",), images=2), [])  # unassigned
    stderr = boxeval("errors", *inputs, "--draw", "out").stderr
    assert stderr.count("[missing-glyphs]") == stderr.count("U+DFFF0") == 1


@pytest.mark.parametrize(
    "options",
    [
        ("--draw", "out", "--csv", "out/a_errors.jpg"),
        ("--draw", "out", "--image-dir", "photos", "--class-csv", "photos/a.jpg"),
        ("--draw", "out", "--image-dir", "photos", "--json", "link.json"),
        ("--image-dir", "photos", "--html", "photos/a.jpg"),
    ],
)
def test_an_export_cannot_overwrite_an_image(boxeval, make_inputs, write, tmp_path, options):
    photo = write("photos/a.jpg", b"a photograph")
    (tmp_path / "link.json").symlink_to(photo)
    assert "could overwrite an image" in boxeval.get_error("errors", *make_inputs("a.jpg"), *options)
    assert photo.read_bytes() == b"a photograph"
    assert not (tmp_path / "out").exists()


@pytest.mark.posix_only("Windows resolves .. without visiting the directory")
def test_a_path_through_a_missing_directory_overwrites_nothing(boxeval, make_inputs, write, tmp_path):
    inputs = make_inputs("a.jpg")
    photo = write("photos/a_errors.jpg", b"a photograph")
    assert "cannot write" in boxeval.get_error("errors", *inputs, "--draw", "new/../photos")
    assert "cannot write" in boxeval.get_error("eval", *inputs, "--json", "new/../pred.json")
    assert (photo.read_bytes(), (tmp_path / "pred.json").read_text()) == (b"a photograph", "[]")
