"""COCO's annToRLE, annToMask and showAnns."""

import sys
from unittest.mock import MagicMock

import numpy as np
import pytest
from pycocotools.coco import COCO

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")]

RECTANGLE = [1, 1, 4, 1, 4, 3, 1, 3]
COMPRESSED = {"size": [5, 6], "counts": "6230009"}


@pytest.fixture
def dataset(coco):
    images, categories = [{"id": 1, "height": 5, "width": 6}], [{"id": 1, "skeleton": [[1, 2], [2, 3]]}]
    return coco.COCO({"images": images, "categories": categories, "annotations": []})


@pytest.mark.parametrize(
    "segmentation",
    [
        [RECTANGLE],
        [RECTANGLE, [0, 0, 5, 0, 0, 4]],
        {"size": [5, 6], "counts": [6, 2, 3, 2, 3, 2, 12]},
        COMPRESSED,
    ],
)
def test_conversions_equal_the_reference(dataset, segmentation):
    annotation = {"image_id": 1, "segmentation": segmentation}
    reference = COCO()
    reference.imgs = dataset.imgs
    assert dataset.annToRLE(annotation) == reference.annToRLE(annotation)
    np.testing.assert_array_equal(dataset.annToMask(annotation), reference.annToMask(annotation), strict=True)


def test_a_first_part_of_four_numbers_is_not_a_box(dataset):
    assert not dataset.annToMask({"image_id": 1, "segmentation": [[0, 0, 4, 4]]}).any()


def test_show_annotations(dataset, monkeypatch, capsys):
    matplotlib = MagicMock()
    matplotlib.pyplot.get_cmap.return_value = lambda index: (1, 0, 0, 1)
    monkeypatch.setitem(sys.modules, "matplotlib", matplotlib)
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", matplotlib.pyplot)
    common = {"image_id": 1, "category_id": 1, "bbox": [1, 1, 3, 2]}
    person = {**common, "segmentation": [RECTANGLE], "keypoints": [1, 2, 2, 3, 4, 1, 0, 0, 0]}
    dataset.showAnns([person, {**common, "segmentation": COMPRESSED}], draw_bbox=True)
    axes = matplotlib.pyplot.gca()
    assert axes.fill.call_args.args == ([1, 4, 4, 1], [1, 1, 3, 3])
    assert np.count_nonzero(axes.imshow.call_args.args[0][..., 3]) == 6
    # The limb between the labeled keypoints, the visible keypoint, then the occluded one.
    assert [call.args[0].tolist() for call in axes.plot.call_args_list] == [[1, 3], [1], [3]]
    assert axes.add_patch.call_count == 2
    dataset.showAnns([{"caption": "a cat"}])
    assert capsys.readouterr().out == "a cat\n"
