"""Boundary AP, against pycocotools with the overlaps of eroded bitmaps."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from pycocotools import mask as mask_api
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

HEIGHT, WIDTH = 75, 100
RADIUS = 2  # 2% of the diagonal is 2.5, which rounds to even
SUMMARY_INDICES = {"mAP": 0, "mAP50": 1, "mAP75": 2, "mAP_small": 3, "mAP_medium": 4}


def encode_bitmap(bitmap):
    return mask_api.encode(np.asfortranarray(bitmap, dtype=np.uint8))


def encode_boundary(record):
    bitmap = mask_api.decode(record["segmentation"]).astype(bool)
    windows = sliding_window_view(np.pad(bitmap, RADIUS), (2 * RADIUS + 1,) * 2)
    return encode_bitmap(bitmap & ~windows.all(axis=(2, 3)))


class BoundaryEval(COCOeval):
    def computeIoU(self, image_id, category_id):
        overlaps = super().computeIoU(image_id, category_id)
        objects = self._gts[image_id, category_id]
        results = sorted(self._dts[image_id, category_id], key=lambda record: -record["score"])
        crowds = [record["iscrowd"] for record in objects]
        boundaries = [list(map(encode_boundary, records)) for records in (results, objects)]
        return np.where(crowds, overlaps, np.minimum(overlaps, mask_api.iou(*boundaries, crowds)))


def make_dataset(generator):
    objects, results = [], []
    # The last image has more objects than the cache of boundaries has entries.
    for image_id, count in enumerate([4] * 12 + [70]):
        for _ in range(count):
            center, size = generator.random(2) * (WIDTH, HEIGHT), generator.choice([3, 15, 35])
            angles = np.linspace(0, 2 * np.pi, 7, endpoint=False)
            vertices = (
                center + size * generator.uniform(0.6, 1, (7, 1)) * np.c_[np.cos(angles), np.sin(angles)]
            )
            (rle,) = mask_api.frPyObjects(
                [(vertices + generator.normal(0, 0.6, (7, 2))).ravel().tolist()], HEIGHT, WIDTH
            )
            common = {"image_id": image_id, "category_id": 1}
            segmentation = {"size": rle["size"], "counts": rle["counts"].decode()}
            results.append(common | {"segmentation": segmentation, "score": generator.random()})
            objects.append(
                common
                | {
                    "id": len(objects) + 1,
                    "segmentation": [vertices.ravel().tolist()],
                    "area": 2.0 * size**2,
                    "iscrowd": int(generator.random() < 0.1),
                }
            )
    images = [{"id": i, "height": HEIGHT, "width": WIDTH} for i in range(13)]
    return {"images": images, "annotations": objects, "categories": [{"id": 1, "name": "cell"}]}, results


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")
def test_metrics_equal_those_of_bitmaps(boxeval, pair):
    gt_path, results_path = pair(*make_dataset(np.random.default_rng(3)))
    ground_truth = COCO(gt_path)
    reference = BoundaryEval(ground_truth, ground_truth.loadRes(str(results_path)), "segm")
    reference.evaluate()
    reference.accumulate()
    reference.summarize()
    report = boxeval.report("eval", gt_path, results_path, "--iou-type", "boundary,segm")
    for name, index in SUMMARY_INDICES.items():
        assert report["metrics"][name] == pytest.approx(reference.stats[index], abs=1e-15)
    assert 0.1 < report["metrics"]["mAP"] < report["iou_types"]["segm"]["metrics"]["mAP"] - 0.1
