"""On LVIS ground truth, evaluate applies the LVIS protocol and COCOeval keeps pycocotools' rules."""

import pytest

from support.lvis_cases import make_unverified_class_case

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore:.*LVIS")]


@pytest.fixture
def lvis_files(pair):
    return pair(*make_unverified_class_case(neg_category_ids=[]))


def test_evaluate_defaults_to_lvis(package, lvis_files):
    assert package.evaluate(*lvis_files).metrics["mAP"] == pytest.approx(1)
    assert package.evaluate(*lvis_files, protocol="coco").metrics["mAP"] == pytest.approx(0.5)


def test_cocoeval_keeps_coco_rules(coco, lvis_files):
    ground_truth = coco.COCO(str(lvis_files[0]))
    evaluator = coco.COCOeval(ground_truth, ground_truth.loadRes(str(lvis_files[1])), "bbox")
    evaluator.evaluate()
    evaluator.accumulate()
    evaluator.summarize()
    assert evaluator.stats[0] == pytest.approx(0.5)
