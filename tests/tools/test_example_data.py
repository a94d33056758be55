"""data/ matches the output of its generator and the description in data/README.md."""

import subprocess
import sys
from statistics import mean

import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

FILES = ["classifier.csv"] + [
    f"{directory}{name}.json"
    for directory in ("", "masks/", "keypoints/", "rotated/")
    for name in ("ground_truth", "predictions", "predictions_new")
]


def test_the_generator_reproduces_the_committed_bytes(project_root, tmp_path):
    # -S excludes site-packages: the standard library must be enough.
    subprocess.run([sys.executable, "-S", project_root / "data/generate.py", tmp_path], check=True)
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.*")} == set(FILES)
    for name in FILES:
        assert (tmp_path / name).read_bytes() == (project_root / "data" / name).read_bytes(), name


def compute_class_aps(ground_truth, path, iou_type="bbox"):
    evaluation = COCOeval(ground_truth, ground_truth.loadRes(str(path)), iou_type)
    evaluation.params.areaRng, evaluation.params.maxDets = evaluation.params.areaRng[:1], [100]
    evaluation.evaluate()
    evaluation.accumulate()
    names = [category["name"] for category in ground_truth.loadCats(evaluation.params.catIds)]
    return dict(zip(names, evaluation.eval["precision"][..., 0, 0].mean(axis=(0, 1)), strict=True))


def test_the_new_model_is_better_overall_and_worse_on_bicycles(project_root):
    data = project_root / "data"
    ground_truth = COCO(data / "ground_truth.json")
    old, new = (
        compute_class_aps(ground_truth, data / name) for name in ("predictions.json", "predictions_new.json")
    )
    assert 0.45 < sum(old.values()) / 8 < sum(new.values()) / 8 < 0.6
    assert [name for name in old if new[name] < old[name]] == ["bicycle"]


@pytest.mark.parametrize(("directory", "iou_type"), [("masks", "segm"), ("keypoints", "keypoints")])
def test_the_new_model_has_better_shapes(project_root, directory, iou_type):
    data = project_root / "data" / directory
    ground_truth = COCO(data / "ground_truth.json")
    old, new = (
        mean(compute_class_aps(ground_truth, data / name, iou_type).values())
        for name in ("predictions.json", "predictions_new.json")
    )
    assert 0.35 < old < new < 0.75
