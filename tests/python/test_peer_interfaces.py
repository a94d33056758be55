"""The interfaces of faster-coco-eval and lvis-api, against pycocotools and against cases worked by hand."""

import importlib
import json
import os
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from pycocotools import mask as reference_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from support.lvis_cases import make_unverified_class_case
from support.tiny import make_box

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]

DIRECTORIES = {"bbox": "data/masks", "segm": "data/masks", "keypoints": "data/keypoints"}


@pytest.fixture(scope="module")
def faster(package):
    return importlib.import_module("boxeval._faster")


@pytest.fixture(scope="module")
def lvis(package):
    return importlib.import_module("boxeval._lvis")


def get_paths(project_root, iou_type):
    return [
        str(project_root / DIRECTORIES[iou_type] / f"{name}.json") for name in ("ground_truth", "predictions")
    ]


def evaluate_reference(ground_truth_path, results, iou_type):
    ground_truth = COCO(ground_truth_path)
    evaluation = COCOeval(ground_truth, ground_truth.loadRes(results), iou_type)
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return evaluation


@pytest.mark.parametrize("iou_type", DIRECTORIES)
def test_faster_evaluation_gives_the_reference_stats(faster, project_root, iou_type):
    paths, lines = get_paths(project_root, iou_type), []
    ground_truth = faster.COCO(paths[0])
    evaluation = faster.COCOeval_faster(
        ground_truth, ground_truth.loadRes(paths[1]), iou_type, print_function=lines.append
    )
    evaluation.run()
    expected = evaluate_reference(*paths, iou_type)
    assert evaluation.stats.tolist() == expected.stats.tolist()
    assert evaluation.stats_as_dict["AP_large"] == expected.stats[4 if iou_type == "keypoints" else 5]
    recalls = expected.eval["recall"][0, :, 0, -1]
    assert evaluation.stats_as_dict["AR_50"] == recalls[recalls > -1].mean()
    assert len(lines) == len(evaluation.all_stats)


def test_ranges_and_limits_name_the_stats(faster):
    dataset, results = make_unverified_class_case()
    ground_truth = faster.COCO(dataset)
    ranges = {"none": [0, 1], "rest": [1, 1e10]}
    evaluation = faster.COCOeval_faster(
        ground_truth, ground_truth.loadRes(results, min_score=0.5), "bbox", ranges
    )
    evaluation.params.maxDets = [300]
    evaluation.run()
    precisions = {"AP_all": 0.5, "AP_50": 0.5, "AP_75": 0.5, "AP_none": -1, "AP_rest": 0.5}
    assert evaluation.stats_as_dict == pytest.approx(
        precisions | {"AR_300": 1, "AR_none": -1, "AR_rest": 1, "AR_50": 1, "AR_75": 1}
    )
    assert len(ground_truth.loadRes(results, min_score=0.85).load_anns([1, 2])) == 2
    with pytest.raises(NotImplementedError, match="extra_calc"):
        faster.COCOeval_faster(ground_truth, extra_calc=True)


@pytest.mark.parametrize("iou_type", DIRECTORIES)
def test_training_evaluator_merges_ranks(package, faster, project_root, monkeypatch, iou_type):
    evaluator_class = importlib.import_module("boxeval._faster_torch").FasterCocoEvaluator
    ground_truth_path, results_path = get_paths(project_root, iou_type)
    with open(results_path) as file:
        results = json.load(file)
    ground_truth = faster.COCO(ground_truth_path)
    image_ids = sorted({record["image_id"] for record in results})
    predictions = {image_id: {} for image_id in ground_truth.imgs}
    for image_id in image_ids:
        records = [record for record in results if record["image_id"] == image_id]
        columns = {key: np.array([record[key] for record in records]) for key in records[0]}
        prediction = predictions[image_id] = {"labels": columns["category_id"], "scores": columns["score"]}
        if iou_type == "bbox":
            prediction["boxes"] = columns["bbox"].reshape(-1, 2, 2).cumsum(1).reshape(-1, 4)
        elif iou_type == "segm":
            prediction["masks"] = (
                0.4 + 0.2 * reference_mask.decode(list(columns["segmentation"])).transpose(2, 0, 1)[:, None]
            )
        else:
            prediction["keypoints"] = columns["keypoints"].reshape(len(records), -1, 3)
    ranks = [evaluator_class(ground_truth, [iou_type]) for _ in range(2)]
    ranks[0].update({image_ids[0]: {}})  # an earlier epoch
    ranks[0].cleanup()
    items = [*predictions.items(), *list(predictions.items())[:3]]  # a sampler repeats some
    for batch, start in enumerate(range(0, len(items), 3)):
        ranks[batch % 2].update(dict(items[start : start + 3]))

    def gather_ranks(output, value, group):
        output[:] = pickle.loads(pickle.dumps([value, (ranks[1].img_ids, ranks[1].eval_imgs)]))

    distributed = SimpleNamespace(
        is_available=lambda: True,
        is_initialized=lambda: True,
        get_world_size=lambda group: 2,
        all_gather_object=gather_ranks,
    )
    monkeypatch.setitem(sys.modules, "torch.distributed", distributed)
    ranks[0].synchronize_between_processes()
    ranks[0].accumulate()
    ranks[0].summarize()
    keys = ("image_id", "category_id", "score", "segmentation" if iou_type == "segm" else iou_type)
    expected = evaluate_reference(
        ground_truth_path, [{key: r[key] for key in keys} for r in results], iou_type
    )
    assert ranks[0].coco_eval[iou_type].stats.tolist() == expected.stats.tolist()
    assert ranks[0].stats_as_dict[iou_type]["AP_50"] == expected.stats[1]


@pytest.mark.parametrize(
    ("negative_ids", "incomplete_ids", "expected"), [([], [], 1), ([1, 2], [], 0.5), ([1, 2], [1], 0.75)]
)
def test_federated_labels(faster, lvis, negative_ids, incomplete_ids, expected):
    dataset, results = make_unverified_class_case(
        neg_category_ids=negative_ids, not_exhaustive_category_ids=incomplete_ids
    )
    dataset["categories"][0]["frequency"] = "r"
    ground_truth = faster.COCO(dataset)
    styled = faster.COCOeval_faster(ground_truth, ground_truth.loadRes(results), "bbox", lvis_style=True)
    evaluation = lvis.LVISEval(lvis.LVIS(dataset), results, "bbox")
    styled.run()
    evaluation.run()
    dog_ap = 0.5 if negative_ids else 1
    for values, key in ((styled.stats_as_dict, "AP_all"), (evaluation.get_results(), "AP")):
        assert [values[name] for name in (key, "APr", "APc", "APf")] == pytest.approx(
            [expected, 2 * expected - dog_ap, -1, dog_ap]
        )


@pytest.mark.parametrize("reads_records", [False, True])
def test_lvis_results_limit_each_image(lvis, pair, capsys, reads_records):
    dataset, results = make_unverified_class_case(neg_category_ids=[], not_exhaustive_category_ids=[])
    paths = pair(dataset, [*results, make_box(300, category=2, score=0.85)])
    ground_truth = lvis.LVIS(str(paths[0]))
    limited = lvis.LVISResults(ground_truth, str(paths[1]), max_dets=2)  # which drops the cat's detection
    if reads_records:
        assert [record["score"] for record in limited.load_anns(limited.get_ann_ids([1]))] == [0.9, 0.85]
    evaluation = lvis.LVISEval(ground_truth, limited, "bbox")
    evaluation.params.cat_ids = [2, 1]
    evaluation.run()
    evaluation.print_results()
    assert evaluation.eval["precision"].shape == (10, 101, 2, 4)
    assert evaluation.eval["recall"][0, :, 0].tolist() == [1, 0]
    assert evaluation.results["AR@300"] == 0.5
    line = " Average Precision  (AP) @[ IoU=0.50:0.95 | area=   all | maxDets=300 catIds=  f] = 0.500"
    assert capsys.readouterr().out.splitlines()[8] == line
    evaluation.params.cat_ids = [1]
    evaluation.run()
    assert evaluation.results["AP"] == 0


@pytest.mark.parametrize("iou_type", ["bbox", "segm"])
def test_non_finite_lvis_results_warn_under_the_installer(package, lvis, monkeypatch, iou_type):
    dataset, results = make_unverified_class_case(neg_category_ids=[], height=1000, width=1000)
    for record in (*dataset["annotations"], *results):
        left, top, width, height = record["bbox"]
        record["segmentation"] = [
            [left, top, left + width, top, left + width, top + height, left, top + height]
        ]
    results += [{**results[2], "bbox": [np.nan] * 4, "score": 0.99}, {**results[2], "score": np.nan}]
    with pytest.raises(package.InputError, match="NaN"):
        lvis.LVISEval(dataset, results, iou_type).run()
    monkeypatch.setattr(lvis.ProtocolEvaluation, "_is_lenient", True)
    evaluation = lvis.LVISEval(dataset, results, iou_type)
    with pytest.warns(package.NoteWarning) as caught:
        evaluation.run()
    assert {"[non-finite-boxes]", "[nan-scores]"} <= {str(entry.message).split()[0] for entry in caught}
    assert evaluation.results["AP"] == pytest.approx(1)


def test_the_installer_provides_modules_and_metadata(build_directory):
    program = """
import boxeval, importlib.metadata, importlib.util, sys
boxeval.init_as_pycocotools(max_dets=300)
import faster_coco_eval, faster_coco_eval.core.mask as mask
faster_coco_eval.init_as_pycocotools()
from faster_coco_eval.utils.pytorch import FasterCocoEvaluator
from lvis import LVIS, LVISEval, LVISResults
assert "torch" not in sys.modules and importlib.util.find_spec("lvis")
print(importlib.metadata.version("faster_coco_eval"), faster_coco_eval.COCOeval_faster().params.maxDets)
print(mask.segmToRle([[1, 1, 4, 1, 4, 3, 1, 3]], 6, 5))
"""
    environment = os.environ | {"PYTHONPATH": str(build_directory / "python")}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output == "1.8.1 [1, 10, 300]\n{'size': [5, 6], 'counts': b'6230009'}\n"
