"""The dataset of box_files in each JSON format that has a record for each image."""

import json

from support import cli_cases
from support.box_files import NAMES, SIZES


def format_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def make_ground_truth():
    """OBJECTS as COCO JSON, without the lists that select the lvis protocol."""
    ground_truth = cli_cases.make_ground_truth()
    for image in ground_truth["images"]:
        del image["neg_category_ids"], image["not_exhaustive_category_ids"]
    return ground_truth


def iterate_images(rows):
    """Yields (stem, width, height, boxes). A box is (class, left, top, width, height, [score])."""
    for stem, size in SIZES.items():
        boxes = [(c, x, y, right - x, bottom - y, s) for i, c, x, y, right, bottom, *s in rows if i == stem]
        yield stem, *size, boxes


def make_score(key, score):
    return {key: score[0]} if score else {}


def make_center_box(x, y, w, h):
    return {"x": x + w / 2, "y": y + h / 2, "width": w, "height": h}


def make_darknet(rows):
    return [
        {
            "frame_id": 1,
            "filename": f"data/{stem}.jpg",
            "objects": [
                {
                    "class_id": c,
                    "name": NAMES[c],
                    "relative_coordinates": {
                        "center_x": (x + w / 2) / width,
                        "center_y": (y + h / 2) / height,
                        "width": w / width,
                        "height": h / height,
                    },
                    "confidence": score[0],
                }
                for c, x, y, w, h, score in boxes
            ],
        }
        for stem, width, height, boxes in iterate_images(rows)
    ]


def make_roboflow(rows):
    return [
        {
            "predictions": [
                make_center_box(*box) | {"confidence": score[0], "class": NAMES[c], "class_id": c}
                for c, *box, score in boxes
            ],
            "image": {"width": width, "height": height},
            "image_path": f"{stem}.jpg",
        }
        for stem, width, height, boxes in iterate_images(rows)
    ]


def make_labelme(rows):
    return [
        {
            "version": "5.4.1",
            "shapes": [
                {"label": NAMES[c], "points": [[x + w, y], [x, y + h]], "shape_type": "rectangle"}
                | make_score("score", score)
                for c, x, y, w, h, score in boxes
            ],
            "imagePath": f"..\\images\\{stem}.jpg",
            "imageData": None,
            "imageHeight": height,
            "imageWidth": width,
        }
        for stem, width, height, boxes in iterate_images(rows)
    ]


def make_regions(width, height, boxes):
    return [
        {
            "original_width": width,
            "original_height": height,
            "value": {"x": 100 * x / width, "y": 100 * y / height}
            | {"width": 100 * w / width, "height": 100 * h / height, "rotation": 0}
            | {"rectanglelabels": [NAMES[c]]},
            "type": "rectanglelabels",
        }
        | make_score("score", score)
        for c, x, y, w, h, score in boxes
    ]


def make_label_studio(rows):
    key = "predictions" if len(rows[0]) == 7 else "annotations"
    return [
        {key: [{"result": make_regions(*image)}], "data": {"image": f"/data/upload/1/0a1b2c3d-{stem}.jpg"}}
        for stem, *image in iterate_images(rows)
    ]


def make_label_studio_min(rows):
    return [
        {"photo": f"s3://bucket/{stem}.jpg", "annotator": 1, "annotation_id": 5}
        | {"boxes": [region.pop("value") | region for region in make_regions(*image)]}
        for stem, *image in iterate_images(rows)
    ]


def make_createml(rows):
    return [
        {
            "image": f"{stem}.jpg",
            "annotations": [
                {"label": NAMES[c], "coordinates": make_center_box(*box)} | make_score("confidence", score)
                for c, *box, score in boxes
            ],
        }
        for stem, _, _, boxes in iterate_images(rows)
    ]


def make_hugging_face(rows):
    return [
        {"file_name": f"{stem}.jpg", "width": width, "height": height}
        | {
            "objects": {"bbox": [box[1:5] for box in boxes], "category": [NAMES[box[0]] for box in boxes]}
            | ({"score": [box[5][0] for box in boxes]} if len(rows[0]) == 7 else {})
        }
        for stem, width, height, boxes in iterate_images(rows)
    ]


def make_hugging_face_rows(rows):
    return [
        {
            "file_name": f"{stem}.jpg",
            "objects": [
                {"bbox": box, "category": NAMES[c]} | make_score("score", score) for c, *box, score in boxes
            ],
        }
        for stem, _, _, boxes in iterate_images(rows)
    ]


def make_ndjson(rows):
    return [{"type": "dataset", "task": "detect", "class_names": dict(enumerate(NAMES))}] + [
        {"type": "image", "file": f"{stem}.jpg", "width": width, "height": height, "split": "val"}
        | {
            "annotations": {
                "boxes": [
                    [c, (x + w / 2) / width, (y + h / 2) / height, w / width, h / height]
                    for c, x, y, w, h, _ in boxes
                ]
            }
        }
        for stem, width, height, boxes in iterate_images(rows)
    ]


def write_directory(write, directory, records):
    for stem, record in zip(SIZES, records, strict=True):
        write(f"{directory}/{stem}.json", record)
    return directory
