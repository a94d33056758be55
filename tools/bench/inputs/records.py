"""One input of a plain pair in each JSON format that has a record for each image."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from numpy.random import Generator

from bench.inputs.pair import Documents, Record, get_image_size


@dataclass(frozen=True)
class Image:
    name: str
    width: int
    height: int
    boxes: list[Record]  # with "class", "name", "bbox" and any "score"


def make_center_box(box: Record) -> Record:
    x, y, width, height = box["bbox"]
    return {"x": round(x + width / 2, 4), "y": round(y + height / 2, 4), "width": width, "height": height}


def normalize_box(box: Record, image: Image) -> list[float]:
    sides = (image.width, image.height) * 2
    return [round(value / side, 6) for value, side in zip(make_center_box(box).values(), sides, strict=True)]


def make_darknet(image: Image) -> Record:
    keys = ("center_x", "center_y", "width", "height")
    objects = [
        {
            "class_id": box["class"],
            "name": box["name"],
            "relative_coordinates": dict(zip(keys, normalize_box(box, image), strict=True)),
            "confidence": box["score"],
        }
        for box in image.boxes
    ]
    return {"frame_id": 1, "filename": image.name, "objects": objects}


def make_roboflow(image: Image) -> Record:
    predictions = [
        make_center_box(box)
        | {"confidence": box["score"], "class": box["name"], "class_id": box["class"]}
        | {"detection_id": f"{row:08}-0000-4000-8000-000000000000"}
        for row, box in enumerate(image.boxes)
    ]
    size = {"width": image.width, "height": image.height}
    return {"image_path": image.name, "image": size, "predictions": predictions}


def make_labelme(image: Image) -> Record:
    shapes = []
    for box in image.boxes:
        x, y, width, height = box["bbox"]
        points = [[x, y], [round(x + width, 4), round(y + height, 4)]]
        shape = {"label": box["name"], "score": box["score"], "points": points, "group_id": None}
        shapes.append(shape | {"shape_type": "rectangle", "flags": {}})
    size = {"imageHeight": image.height, "imageWidth": image.width}
    return {"version": "5.4.1", "shapes": shapes, "imagePath": image.name, "imageData": None} | size


def make_label_studio(image: Image) -> Record:
    sides = {"x": image.width, "y": image.height, "width": image.width, "height": image.height}
    result = [
        {"original_width": image.width, "original_height": image.height, "image_rotation": 0}
        | {
            "value": {key: 100 * value / sides[key] for key, value in zip(sides, box["bbox"], strict=True)}
            | {"rotation": 0, "rectanglelabels": [box["name"]]}
        }
        | {"from_name": "label", "to_name": "image", "type": "rectanglelabels", "score": box["score"]}
        for box in image.boxes
    ]
    return {"data": {"image": image.name}, "predictions": [{"result": result}]}


def make_createml(image: Image) -> Record:
    annotations = [
        {"label": box["name"], "coordinates": make_center_box(box), "confidence": box["score"]}
        for box in image.boxes
    ]
    return {"image": image.name, "annotations": annotations}


def make_hugging_face(image: Image) -> Record:
    columns = {"bbox": "bbox", "category": "class", "score": "score"}
    objects = {column: [box[key] for box in image.boxes] for column, key in columns.items()}
    return {"file_name": image.name, "objects": objects}


def make_odgt(image: Image) -> Record:
    boxes = [{"box": box["bbox"], "score": box["score"], "tag": 1} for box in image.boxes]
    return {"ID": Path(image.name).stem, "width": image.width, "height": image.height, "dtboxes": boxes}


def make_ndjson(image: Image) -> Record:
    rows = [[box["class"], *normalize_box(box, image)] for box in image.boxes]
    record = {"type": "image", "file": image.name, "width": image.width, "height": image.height}
    return record | {"split": "val", "annotations": {"boxes": rows}}


# By file name. Each has the predictions, except NDJSON, which has only labels.
LIST_FORMATS = {"darknet.json": make_darknet, "roboflow.json": make_roboflow}
LIST_FORMATS |= {"label-studio.json": make_label_studio, "createml.json": make_createml}
LINE_FORMATS = {"metadata.jsonl": make_hugging_face, "results.odgt": make_odgt}
LABELME_DIRECTORY, NDJSON_LABELS = "labelme", "labels.ndjson"


def iterate_records(
    documents: Documents, boxes: list[Record], make: Callable[[Image], Record]
) -> Iterator[Record]:
    names = {category["id"]: category["name"] for category in documents.ground_truth["categories"]}
    groups = documents.group_by_image(boxes)
    for image in documents.images:
        rows = [
            box | {"class": box["category_id"], "name": names[box["category_id"]]}
            for box in groups[image["id"]]
        ]
        yield make(Image(image["file_name"], *get_image_size(image), rows))


def write_lines(path: Path, records: Iterator[Record] | list[Record]) -> None:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def write_record_formats(documents: Documents, directory: Path, rng: Generator) -> None:
    """The plain pair is reduced to what every format holds: class indices, and no areas, masks or crowds."""
    keys = ("id", "image_id", "category_id", "bbox")
    documents.ground_truth["annotations"] = [
        {key: record[key] for key in keys} for record in documents.objects if not record.get("iscrowd")
    ]
    for image in documents.images:  # so that the results' ids also identify the images of NDJSON
        image["file_name"] = str(image["id"]).zfill(12) + ".jpg"
    indices = documents.rank_ids("categories")
    for category in documents.ground_truth["categories"]:
        category["id"] = indices[category["id"]]
    for record in documents.boxes:
        record["category_id"] = indices[record["category_id"]]
    documents.write(directory)
    for name, make in LIST_FORMATS.items():
        (directory / name).write_text(
            json.dumps(list(iterate_records(documents, documents.predictions, make)))
        )
    for name, make in LINE_FORMATS.items():
        write_lines(directory / name, iterate_records(documents, documents.predictions, make))
    (directory / LABELME_DIRECTORY).mkdir()
    for record in iterate_records(documents, documents.predictions, make_labelme):
        (directory / LABELME_DIRECTORY / record["imagePath"]).with_suffix(".json").write_text(
            json.dumps(record)
        )
    names = {category["id"]: category["name"] for category in documents.ground_truth["categories"]}
    header: Record = {"type": "dataset", "task": "detect", "class_names": names}
    write_lines(
        directory / NDJSON_LABELS, [header, *iterate_records(documents, documents.objects, make_ndjson)]
    )
