"""Image sizes. Labels are normalized and predictions in pixels, so only the right size scores 1."""

import struct

import pytest
from PIL import Image

from support.box_files import (
    EXPECTED_SUMMARY,
    SIZES,
    encode_image,
    get_note_counts,
    get_summary,
    make_results,
    write_yolo,
)

IMAGE_FORMATS = {
    "a.jpg": ("JPEG", {}),
    "a.JPEG": ("JPEG", {"progressive": True, "icc_profile": b"\xff\xc0" * 50_000}),
    "a.png": ("PNG", {}),
    "a.webp": ("WEBP", {}),
    "a.WEBP": ("WEBP", {"lossless": True}),
    "a.tif": ("TIFF", {}),
    "a.tiff": ("TIFF", {"big_tiff": True}),
    "a.TIF": ("TIFF", {"compression": "tiff_lzw"}),
    "a.bmp": ("BMP", {}),
    "a.avif": ("AVIF", {"speed": 10}),
    "a.PNG": ("JPEG", {}),
}


def evaluate_box(boxeval, write, size, *options):
    write("set/a.txt", "0 .5 .5 1 1")
    write("p.json", [{"image_id": "a", "category_id": 0, "bbox": [0, 0, *size], "score": 0.9}])
    return boxeval.report("eval", "set", "p.json", "--iou", "0.999", *options)


@pytest.mark.parametrize("orientation", [None, 3, 5, 8])
@pytest.mark.parametrize("name", IMAGE_FORMATS)
def test_headers(boxeval, write, name, orientation):
    image_format, options = IMAGE_FORMATS[name]
    exif = Image.Exif()
    if orientation:
        exif[274] = orientation
        options = options | {"exif": exif}
    write(f"set/{name}", encode_image((301, 70), image_format, **options))
    is_transposed = orientation in (5, 8) and image_format != "BMP"
    assert evaluate_box(boxeval, write, (70, 301) if is_transposed else (301, 70))["metrics"][
        "mAP"
    ] == pytest.approx(1)


@pytest.mark.parametrize("is_codestream", [False, True])
def test_jpeg_2000(boxeval, write, is_codestream):
    write("set/a.jp2", encode_image((301, 70), "JPEG2000", no_jp2=is_codestream))
    assert evaluate_box(boxeval, write, (301, 70))["metrics"]["mAP"] == pytest.approx(1)


def pack_box(kind, *parts):
    content = b"".join(parts)
    return struct.pack(">I4s", 8 + len(content), kind) + content


def test_heic_size_is_that_of_the_primary_item(boxeval, write):
    """Item 1 is a tile. Item 2 is the grid, which is cropped and rotated by a quarter turn."""
    properties = pack_box(
        b"ipco",
        pack_box(b"ispe", struct.pack(">3I", 0, 512, 512)),
        pack_box(b"ispe", struct.pack(">3I", 0, 302, 72)),
        pack_box(b"clap", struct.pack(">8I", 301, 1, 140, 2, 0, 1, 0, 1)),
        pack_box(b"irot", b"\3"),
    )
    associations = pack_box(b"ipma", struct.pack(">2I H2B H4B", 0, 2, 1, 1, 1, 2, 3, 2, 0x83, 0x84))
    primary_item = pack_box(b"pitm", struct.pack(">IH", 0, 2))
    meta = pack_box(b"meta", bytes(4), primary_item, pack_box(b"iprp", properties, associations))
    write("set/a.heic", pack_box(b"ftyp", b"heic", bytes(4)) + meta)
    assert evaluate_box(boxeval, write, (70, 301))["metrics"]["mAP"] == pytest.approx(1)


def test_image_size_option_applies_only_to_unknown_sizes(boxeval, write):
    write("set/a.jpg", encode_image((301, 70)))
    assert evaluate_box(boxeval, write, (301, 70), "--image-size", "50x50")["metrics"][
        "mAP"
    ] == pytest.approx(1)
    write("set/a.jpg", encode_image((301, 70))[:100])
    report = evaluate_box(boxeval, write, (50, 60), "--image-size", "50x60")
    assert (report["metrics"]["mAP"], get_note_counts(report)["unreadable-images"]) == (pytest.approx(1), 1)


@pytest.mark.parametrize(
    "content",
    [
        "file_name,width,height\n" + "".join(f"{name}.jpg,{w},{h}\n" for name, (w, h) in SIZES.items()),
        "Sizes\n\nHeight;Width;Path\n"
        + "".join(f"{h},0;{w};C:\\x\\{name}.JPG\n" for name, (w, h) in SIZES.items()),
        "".join(f"{name} {w} {h}\n" for name, (w, h) in SIZES.items()),
        {
            "images": [
                {"id": name, "file_name": f"{name}.jpg", "width": w, "height": h}
                for name, (w, h) in SIZES.items()
            ],
            "annotations": [],
            "categories": [],
        },
    ],
    ids=["plain", "spreadsheet", "bare", "coco"],
)
def test_a_size_list_replaces_the_image_files(boxeval, write, content):
    arguments = (
        write_yolo(write, images=None),
        write("p.json", make_results()),
        "--image-sizes",
        write("sizes", content),
    )
    assert get_summary(boxeval.report("eval", *arguments)) == EXPECTED_SUMMARY


@pytest.mark.parametrize(
    ("rows", "message"),
    [("a.jpg,0,9", "s.csv:2:"), ("a.jpg,9,9\na.jpg,9,8", "s.csv:3:"), ("z.jpg,9,9", "names none")],
)
def test_bad_lists_of_sizes(boxeval, write, rows, message):
    arguments = write_yolo(write, images=None), write("p.json", make_results())
    assert message in boxeval.get_error(
        "eval", *arguments, "--image-sizes", write("s.csv", "file,w,h\n" + rows)
    )


@pytest.mark.parametrize("row", ["a;1.920;1.080", 'a,"1,920","1,080"', "a,1920.000,1080.0"])
def test_thousands_separators_in_sizes(boxeval, write, row):
    report = evaluate_box(boxeval, write, (1920, 1080), "--image-sizes", write("s.csv", row))
    assert report["metrics"]["mAP"] == pytest.approx(1)
