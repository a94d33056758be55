"""Ground truth as Pascal VOC files and as CVAT XML, with the same boxes as COCO JSON."""

import json
import math
from pathlib import Path

from numpy.random import Generator

from bench.inputs.pair import Documents, Record, get_image_size
from bench.inputs.text_formats import get_stem, join_rows, write_json

IMAGE_COUNT = 30_000
PREDICTIONS_PER_IMAGE = 5  # few, so that reading the XML is most of the time
VOC_DIRECTORY, CVAT_FILE, NAMED_PREDICTIONS = "Annotations", "annotations.xml", "named.json"

# The elements and indentation that LabelImg and CVAT write.
VOC_FILE = """<annotation>
\t<folder>images</folder>
\t<filename>{stem}.jpg</filename>
\t<path>/data/images/{stem}.jpg</path>
\t<source>
\t\t<database>Unknown</database>
\t</source>
\t<size>
\t\t<width>{width}</width>
\t\t<height>{height}</height>
\t\t<depth>3</depth>
\t</size>
\t<segmented>0</segmented>
{objects}</annotation>
"""
VOC_OBJECT = """\t<object>
\t\t<name>class{category_id}</name>
\t\t<pose>Unspecified</pose>
\t\t<truncated>0</truncated>
\t\t<difficult>0</difficult>
\t\t<bndbox>
\t\t\t<xmin>{x}</xmin>
\t\t\t<ymin>{y}</ymin>
\t\t\t<xmax>{right}</xmax>
\t\t\t<ymax>{bottom}</ymax>
\t\t</bndbox>
\t</object>
"""
CVAT_DOCUMENT = """<?xml version="1.0" encoding="utf-8"?>
<annotations>
  <version>1.1</version>
  <meta>
    <task>
      <labels>
{labels}      </labels>
    </task>
  </meta>
{images}</annotations>
"""
CVAT_LABEL = "        <label>\n          <name>{name}</name>\n        </label>\n"
CVAT_IMAGE = '  <image id="{id}" name="{stem}.jpg" width="{width}" height="{height}">\n{objects}  </image>\n'
CVAT_BOX = (
    '    <box label="class{category_id}" source="manual" occluded="0" xtl="{x}" ytl="{y}" xbr="{right}" '
    'ybr="{bottom}" z_order="0">\n    </box>\n'
)


def repeat_images(documents: Documents) -> None:
    """Repeats the images up to IMAGE_COUNT, with their objects and their best predictions."""
    objects = documents.group_by_image(documents.objects)
    predictions = documents.group_by_image(sorted(documents.predictions, key=lambda row: -row["score"]))
    images = (documents.images * math.ceil(IMAGE_COUNT / len(documents.images)))[:IMAGE_COUNT]
    annotations: list[Record] = []
    documents.predictions = []
    for index, image in enumerate(images):
        annotations += [{**row, "image_id": index, "segmentation": []} for row in objects[image["id"]]]
        best_rows = predictions[image["id"]][:PREDICTIONS_PER_IMAGE]
        documents.predictions += [{**row, "image_id": index} for row in best_rows]
    documents.ground_truth.update(
        images=[{**image, "id": index} for index, image in enumerate(images)],
        annotations=[{**row, "id": index + 1} for index, row in enumerate(annotations)],
    )


def format_image(template: str, row_template: str, image: Record, rows: list[Record]) -> str:
    width, height = get_image_size(image)
    objects = join_rows(row_template, rows)
    return template.format(
        id=image["id"], stem=get_stem(image["id"]), width=width, height=height, objects=objects
    )


def write_xml_formats(documents: Documents, directory: Path, rng: Generator) -> None:
    repeat_images(documents)
    write_xml_files(documents, directory, rng)


def write_xml_files(documents: Documents, directory: Path, rng: Generator) -> None:
    write_json(documents, directory)
    objects = documents.group_by_image(documents.objects)
    (directory / VOC_DIRECTORY).mkdir()
    for image in documents.images:
        path = directory / VOC_DIRECTORY / f"{get_stem(image['id'])}.xml"
        path.write_text(format_image(VOC_FILE, VOC_OBJECT, image, objects[image["id"]]))
    labels = "".join(CVAT_LABEL.format(**category) for category in documents.ground_truth["categories"])
    images = "".join(
        format_image(CVAT_IMAGE, CVAT_BOX, image, objects[image["id"]]) for image in documents.images
    )
    (directory / CVAT_FILE).write_text(CVAT_DOCUMENT.format(labels=labels, images=images))
    # XML has no ids, so these predictions name their image and class.
    for row in documents.predictions:
        row.update(image_id=get_stem(row["image_id"]), category_name=f"class{row['category_id']}")
    (directory / NAMED_PREDICTIONS).write_text(json.dumps(documents.predictions))
