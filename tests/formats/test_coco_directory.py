"""A COCO dataset given as its directory."""

import pytest

from support import box_files as files
from support import record_files as records
from support.box_files import EXPECTED_SUMMARY, PREDICTIONS, get_summary
from support.record_files import make_ground_truth


def test_coco_directory(boxeval, write):
    ground_truth = make_ground_truth()
    write("coco/annotations/instances_val2017.json", ground_truth)
    write(
        "coco/annotations/instances_train2017.json",
        ground_truth | {"annotations": ground_truth["annotations"][:1]},
    )
    write("coco/annotations/captions_val2017.json", {})
    write("coco/annotations/person_keypoints_val2017.json", "[")
    write("coco/images/val2017/a.jpg", files.encode_image((200, 100)))
    write("pred.csv", files.format_table(PREDICTIONS))
    assert get_summary(boxeval.report("eval", "coco", "pred.csv")) == EXPECTED_SUMMARY
    assert boxeval.report("eval", "coco", "pred.csv", "--split", "train")["inputs"]["objects"] == 1
    assert "train2017, val2017" in boxeval.get_error("eval", "coco", "pred.csv", "--split", "test")
    assert "person_keypoints_val2017" in boxeval.get_error(
        "eval", "coco", "pred.csv", "--iou-type", "keypoints"
    )


@pytest.mark.parametrize("directory", ["val2017", "images/val2017"])
def test_coco_directory_has_the_images(boxeval, write, directory):
    ground_truth = make_ground_truth()
    for image in ground_truth["images"]:
        write(
            f"coco/{directory}/{image['file_name']}",
            files.encode_image((image.pop("width"), image.pop("height"))),
        )
    write("coco/annotations/instances_val2017.json", ground_truth)
    write("coco/annotations/instances_train2017.json", {})
    write("pred.json", records.make_darknet(PREDICTIONS))
    assert get_summary(boxeval.report("eval", "coco", "pred.json")) == EXPECTED_SUMMARY
