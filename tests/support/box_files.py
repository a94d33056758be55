"""One small dataset, and a writer for each format. With PREDICTIONS, AP at every threshold is 1 for cats and
0.5 for signs (a false positive on the background image outranks the one sign), so mAP is 0.75."""

import io

from PIL import Image

MAP = 0.75
NAMES = ["cat", "yield sign"]
SIZES = {"a": (200, 100), "b": (400, 200), "empty": (100, 100)}
# image, class, left, top, right, bottom, score
OBJECTS = [("a", 0, 20, 10, 60, 50), ("a", 1, 100, 50, 180, 90), ("b", 0, 240, 40, 360, 160)]
PREDICTIONS = [(*row, 0.5 + i / 10) for i, row in enumerate(OBJECTS)] + [("empty", 1, 50, 50, 75, 80, 0.9)]


def encode_image(size, image_format="JPEG", **options):
    data = io.BytesIO()
    Image.new("RGB", size).save(data, image_format, **options)
    return data.getvalue()


def format_yolo_row(row):
    image, category, left, top, right, bottom, *score = row
    width, height = SIZES[image]
    box = (
        (left + right) / 2 / width,
        (top + bottom) / 2 / height,
        (right - left) / width,
        (bottom - top) / height,
    )
    return " ".join(f"{value:g}" for value in (category, *box, *score))


def write_text(write, directory, rows, render=format_yolo_row):
    for image in {row[0] for row in rows}:
        write(f"{directory}/{image}.txt", "".join(render(row) + "\n" for row in rows if row[0] == image))
    return directory


def write_yolo(write, images="set/images/val", labels="set/labels/val"):
    for image, size in SIZES.items() if images else ():
        write(f"{images}/{image}.jpg", encode_image(size))
    return write_text(write, labels, OBJECTS)


def make_results():
    """PREDICTIONS in the format of Ultralytics' predictions.json."""
    return [
        {
            "image_id": image,
            "category_id": category + 1,
            "bbox": [x, y, right - x, bottom - y],
            "score": score,
        }
        for image, category, x, y, right, bottom, score in PREDICTIONS
    ]


def format_voc_xml(image, rows, extra=""):
    objects = "".join(
        f"<object><name>{NAMES[category]}</name>{''.join(f'<score>{s}</score>' for s in score)}{extra}\n"
        f"<bndbox><xmin>{x}</xmin><ymin>{y}</ymin><xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox></object>\n"
        for name, category, x, y, right, bottom, *score in rows
        if name == image
    )
    size = "<size><width>{}</width><height>{}</height></size>".format(*SIZES[image])
    return f"<annotation><filename>{image}.jpg</filename>{size}\n{objects}</annotation>"


def write_voc(write, directory, rows):
    for image in SIZES:
        write(f"{directory}/{image}.xml", format_voc_xml(image, rows))
    return directory


def format_cvat_box(row):
    _, category, x, y, right, bottom, *score = row
    scores = "".join(f'<attribute name="score">{value}</attribute>' for value in score)
    return f'<box label="{NAMES[category]}" xtl="{x}" ytl="{y}" xbr="{right}" ybr="{bottom}">{scores}</box>'


def format_cvat_xml(rows, render=format_cvat_box):
    labels = "".join(f"<label><name>{name}</name></label>" for name in NAMES)
    images = "".join(
        f'<image id="{i}" name="{image}.jpg" width="{width}" height="{height}">\n'
        + "".join(render(row) + "\n" for row in rows if row[0] == image)
        + "</image>\n"
        for i, (image, (width, height)) in enumerate(SIZES.items())
    )
    return f"<annotations><meta><task><labels>{labels}</labels></task></meta>\n{images}</annotations>"


def format_table(rows):
    header = "file_name,class,xmin,ymin,xmax,ymax" + ",score" * (len(rows[0]) == 7)
    return (
        "\n".join([header, *(",".join(map(str, (f"{r[0]}.jpg", NAMES[r[1]], *r[2:]))) for r in rows)]) + "\n"
    )


def get_note_counts(report):
    return {note["code"]: note["count"] for note in report["notes"]}


def get_map(report):
    return round(report["metrics"]["mAP"], 9)


def get_summary(report):
    return get_map(report), report["inputs"]["images"], report["inputs"]["objects"]


EXPECTED_SUMMARY = (MAP, len(SIZES), len(OBJECTS))


def quote_cells(text):
    return "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines())


# Each converts rows of comma-separated numbers.
SPREADSHEET_STYLES = {
    "semicolons": lambda text: text.replace(",", ";"),
    "separator-line": lambda text: "sep=;\r\n" + text.replace(",", ";"),
    "decimal-commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "quoted-cells": quote_cells,
    "quoted-decimal-commas": lambda text: quote_cells(text).replace(".", ","),
    "quoted-rows": lambda text: "".join(f'"{line}"\n' for line in text.splitlines()),
    "empty-cells": lambda text: text.replace("\n", ",,\n,,,\n"),
}
