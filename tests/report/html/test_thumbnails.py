"""Finding, decoding and orienting the images. Pillow gives the expected pixels."""

import base64
import io
import os
import random
import struct

import numpy as np
import pytest
from PIL import Image, ImageOps

from support.html_page import find_by_class, get_text, render_page
from support.tiny import make_box, make_ground_truth

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def encode_image(image, image_format="PNG", **options):
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()


def make_solid_png(color):
    return encode_image(Image.new("RGB", (16, 16), color))


def make_quadrant_image(width=96, height=64):
    corners = np.array([[RED, GREEN], [BLUE, (255, 255, 255)]], np.uint8)
    return Image.fromarray(corners).resize((width, height), Image.Resampling.NEAREST)


def decode_thumbnail(figure):
    node = figure.find(".//image")
    if node is None:
        return None
    data = base64.b64decode(node.get("href").removeprefix("data:image/jpeg;base64,"), validate=True)
    return Image.open(io.BytesIO(data))


def is_similar(image, expected):
    difference = np.asarray(image, float) - np.asarray(expected.convert("RGB"))
    return image.size == expected.size and np.abs(difference).mean() < 6


@pytest.fixture
def render_gallery(boxeval, pair):
    """render_gallery(names, *options, **size): the <figure> of each image, which has one missed object."""

    def render_figures(names, *options, **size):
        data = make_ground_truth(*(make_box(8, 16, 24, 8, image=number + 1) for number in range(len(names))))
        data["images"] = [{"id": number, "file_name": name, **size} for number, name in enumerate(names, 1)]
        return list(find_by_class(render_page(boxeval, "eval", *pair(data, []), *options), "gallery")[0])

    return render_figures


def get_box_position(figure):
    return [
        float(figure.find(".//rect").get(attribute).rstrip("%"))
        for attribute in ("x", "y", "width", "height")
    ]


def test_each_exif_orientation_is_applied(render_gallery, write):
    paths = []
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[274] = orientation
        paths.append(
            write(f"images/{orientation}.jpg", encode_image(make_quadrant_image(), "JPEG", exif=exif))
        )
    for figure, path in zip(render_gallery([path.name for path in paths]), paths, strict=True):
        expected = ImageOps.exif_transpose(Image.open(path))
        assert is_similar(decode_thumbnail(figure), expected), path.name
        assert get_box_position(figure)[:2] == pytest.approx(
            [800 / expected.width, 1600 / expected.height], abs=0.01
        )
    # Labels that declare the stored size refer to the image without its EXIF rotation.
    assert is_similar(
        decode_thumbnail(render_gallery(["6.jpg"], width=96, height=64)[0]), make_quadrant_image()
    )


def test_common_formats_are_decoded_and_large_images_downscaled(render_gallery, write):
    small = make_quadrant_image()
    files = {
        "progressive.jpg": encode_image(small, "JPEG", progressive=True),
        "trailer.jpg": encode_image(small, "JPEG", comment=b"\xff\xc4" * 50) + b"\xff\xc4" * 50,
        "cmyk.jpg": encode_image(small.convert("CMYK"), "JPEG"),
        "grey.jpg": encode_image(small.convert("L"), "JPEG"),
        "palette.png": encode_image(small.convert("P")),
        "alpha.png": encode_image(small.convert("RGBA")),
        "a.bmp": encode_image(small, "BMP"),
        "large.png": encode_image(make_quadrant_image(1800, 900)),
        "thin.png": encode_image(Image.new("RGB", (1, 3000), BLUE)),
    }
    for name, content in files.items():
        write(name, content)
    expected = [Image.open(io.BytesIO(content)) for content in files.values()]
    expected[-2:] = [make_quadrant_image(800, 400), Image.new("RGB", (1, 800), BLUE)]
    for figure, image, name in zip(render_gallery(list(files)), expected, files, strict=True):
        assert is_similar(decode_thumbnail(figure), image), name


def test_an_undecodable_image_keeps_its_boxes_and_gives_the_reason(render_gallery, write, tmp_path):
    png, jpeg = (
        encode_image(make_quadrant_image()),
        encode_image(make_quadrant_image(), "JPEG", progressive=True),
    )
    last_scan = jpeg[jpeg.rindex(b"\xff\xda") : -2]
    code_counts = jpeg.rindex(b"\xff\xc4") + 5
    files = {
        "codes.jpg": (jpeg[:code_counts] + b"\xfe" * 16 + jpeg[code_counts + 16 :], "corrupt"),
        "empty.jpg": (b"", "corrupt"),
        "cut.png": (png[:60], "corrupt"),
        "a.webp": (encode_image(make_quadrant_image(), "WEBP"), "not JPEG, PNG or BMP"),
        "huge.png": (png[:16] + struct.pack(">II", 30000, 30000) + png[24:], "too large"),
        "truncated.jpg": (jpeg[:-30], "corrupt"),
        "scans.jpg": (jpeg[:-2] + last_scan * 100 + jpeg[-2:], "corrupt"),
    }
    for name, (content, _) in files.items():
        write(name, content)
    os.mkfifo(tmp_path / "pipe.jpg")
    reasons = [reason for _, reason in files.values()] + ["not found"] * 2
    figures = render_gallery([*files, "absent.jpg", "pipe.jpg"], width=80, height=40)
    for figure, reason in zip(figures, reasons, strict=True):
        assert decode_thumbnail(figure) is None
        assert reason in get_text(figure.find("figcaption"))
        assert get_box_position(figure) == [10, 40, 30, 20]


@pytest.mark.parametrize("image_format", ["JPEG", "PNG", "BMP"])
def test_corrupt_images_never_stop_the_report(render_gallery, write, image_format):
    rng, names = random.Random(image_format), [f"{number}.jpg" for number in range(12)]
    for _ in range(3):
        for name in names:
            content = bytearray(encode_image(make_quadrant_image(24, 16), image_format))
            for _ in range(3):
                content[rng.randrange(len(content))] = rng.randrange(256)
            write(name, bytes(content[: rng.choice([None, rng.randrange(len(content))])]))
        for figure in render_gallery(names, width=80, height=40):
            assert decode_thumbnail(figure) is not None or "image" in get_text(figure.find("figcaption"))


def test_image_dir_finds_the_file_that_matches_a_name(render_gallery, write):
    files = {"deep/er/a.png": RED, "day/b.png": GREEN, "night/b.png": BLUE, "C.PNG": RED, "d.png": GREEN}
    files |= {"train/e.png": RED, "val/e.png": GREEN, "f.png": RED, "xh.png": RED}
    for name, color in files.items():
        write(f"photos/{name}", make_solid_png(color))
    expected_colors = {
        "a.png": RED,
        "day/b.png": GREEN,
        "night\\b.png": BLUE,
        "c.jpg": RED,
        "/old/d.png": GREEN,
    }
    # Two files for one name, two names for one file, and a partial name match.
    expected_colors |= dict.fromkeys(["e.png", "day/f.png", "night/f.png", "h.png"])
    figures = render_gallery(list(expected_colors), "--image-dir", "photos")
    for figure, (name, color) in zip(figures, expected_colors.items(), strict=True):
        image = decode_thumbnail(figure)
        assert is_similar(image, Image.new("RGB", (16, 16), color)) if color else image is None, name


def test_labels_without_sizes_take_the_shape_of_the_image(boxeval, write):
    write("labels/a.txt", "0 0.5 0.25 0.5 0.25\n")
    write("found/a.txt", "0 0.9 0.9 0.1 0.1 0.8\n")
    write("photos/a.jpg", encode_image(make_quadrant_image(), "JPEG"))
    page = render_page(boxeval, "eval", "labels", "found", "--image-dir", "photos")
    assert find_by_class(page, "frame")[0].get("style") == "--aspect:1.5000"
    assert get_box_position(find_by_class(page, "gallery")[0]) == [25, 12.5, 50, 25]


def test_a_comparison_embeds_each_image_once(boxeval, write):
    data = make_ground_truth(make_box(0))
    data["images"][0]["file_name"] = "a.png"
    write("photos/a.png", make_solid_png(RED))
    paths = write("gt.json", data), write("old.json", [make_box(0, score=0.9)]), write("new.json", [])
    page = render_page(boxeval, "compare", *paths, "--image-dir", "photos")
    (image,), (use,) = page.iter("image"), page.iter("use")
    assert use.get("href") == "#" + image.get("id")


def test_image_dir_must_exist_and_needs_html(boxeval, example):
    assert "no such directory" in boxeval.get_error(
        "eval", *example, "--html", "r.html", "--image-dir", "nowhere"
    )
    assert "needs --html" in boxeval.get_error("eval", *example, "--image-dir", ".")
