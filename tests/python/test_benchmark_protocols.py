"""The benchmark protocols on inputs in memory."""

import pytest

from support.tiny import make_box, make_ground_truth


def test_image_labels_and_hierarchy_apply_to_a_dictionary(package, write):
    ground_truth = make_ground_truth(make_box(0), names=("cat", "animal"), images=2)
    predictions = [
        make_box(0, score=0.8),
        make_box(0, image=2, score=0.9),
        make_box(0, category=2, score=0.7),
    ]
    hierarchy = {"Subcategory": [{"LabelName": "animal", "Subcategory": [{"LabelName": "cat"}]}]}
    result = package.evaluate(
        ground_truth,
        predictions,
        image_labels=write("labels.csv", "ImageID,LabelName,Confidence\n2,animal,0\n"),
        hierarchy=write("hierarchy.json", hierarchy),
        protocol="open-images",
    )
    # The cat ranks below a false positive on the image without animals.
    assert result.metrics["mAP"] == (0.5 + 1) / 2


def test_miss_rate(package):
    result = package.evaluate(
        make_ground_truth(make_box(0), make_box(50)), [make_box(0, score=0.9)], protocol="crowdhuman"
    )
    assert result.metrics["MR-2"] == pytest.approx(0.5)


@pytest.mark.filterwarnings("ignore:.not-federated", "ignore:.tied-scores")
@pytest.mark.parametrize("is_parsed", [False, True], ids=["file", "dictionaries"])
@pytest.mark.parametrize("object_count", [1, 300])
def test_ignore_region_means_the_same_in_files_and_dictionaries(package, write, is_parsed, object_count):
    """Half of the objects are missed. Only LVIS, where a crowd is an ordinary object, needs the flag."""
    from boxeval._lvis import LVIS, LVISEval
    from boxeval.coco import COCO, COCOeval

    def load_inputs(dataset_class, iscrowd):
        images = range(1, object_count + 1)
        objects = [
            make_box(50 * flag, image=image, iscrowd=iscrowd * flag, ignore_region=flag)
            for image in images
            for flag in (0, 1)
        ]
        ground_truth = dataset_class(write("gt.json", make_ground_truth(*objects, images=object_count)))
        if is_parsed:
            assert ground_truth.dataset
        return ground_truth, write("pred.json", [make_box(0, image=image, score=0.9) for image in images])

    ground_truth, results = load_inputs(COCO, iscrowd=0)
    evaluation = COCOeval(ground_truth, ground_truth.loadRes(results), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    assert evaluation.eval["recall"].max() == 0.5

    evaluation = LVISEval(*load_inputs(LVIS, iscrowd=1), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    assert evaluation.eval["recall"].max() == 1


def test_cocoeval_without_categories_excludes_unlisted_classes_as_pycocotools_does(package, write):
    from boxeval.coco import COCO, COCOeval

    ground_truth = COCO(write("gt.json", make_ground_truth(make_box(0), make_box(50, category=7))))
    evaluation = COCOeval(ground_truth, ground_truth.loadRes([make_box(0, score=0.9)]), "bbox")
    evaluation.params.useCats = 0
    with pytest.warns(package.NoteWarning, match="excluded 1 object"):
        evaluation.evaluate()
    evaluation.accumulate()
    assert evaluation.eval["recall"].max() == evaluation.result.metrics["AR"] == 1
