"""Drops whose interval contains 0 only because few images or groups have them."""

import pytest
from pytest import approx

from support.tiny import make_box, make_ground_truth

VIDEO_COUNT = 10


def make_grid(count, image, category=1, y=0):
    return [
        make_box(index % 40 * 25, y + index // 40 * 25, 20, 20, image=image, category=category)
        for index in range(count)
    ]


def make_predictions(objects):
    return [record | {"score": 0.9} for record in objects]


def make_video_objects(counts, y=0):
    """Video i has the images 2i + 1 and 2i + 2, with `counts[i]` objects in the first."""
    return [record for index, count in enumerate(counts) for record in make_grid(count, 2 * index + 1, y=y)]


@pytest.fixture
def write_baseline(gate, write):
    def write_files(objects, detected=None, has_videos=False):
        ground_truth = make_ground_truth(*objects, names=("car", "bike"), images=2 * VIDEO_COUNT)
        for index, image in enumerate(ground_truth["images"] if has_videos else []):
            image["video_id"] = index // 2
        write("gt.json", ground_truth)
        baseline = write("old.json", make_predictions(detected or objects))
        return "--baseline-predictions", baseline, "--significant", "--conf", "0.5"

    return write_files


@pytest.mark.parametrize("metric", ["mAP", "AR", "recall", "f1", "car:mAP"])
@pytest.mark.parametrize("other_counts", [[40] * 7, [41, 39, 41, 39, 41, 40, 41]])
def test_three_failed_videos_are_not_noise(gate, write_baseline, metric, other_counts):
    options = write_baseline(make_video_objects([50] * 10), make_video_objects([40] * 10), has_videos=True)
    candidate = make_predictions(make_video_objects([0] * 3 + other_counts))
    (failure,) = gate.assert_fails(candidate, *options, "--max-drop", f"{metric}=0.02")
    assert failure["high"] > 0
    assert "one-sided" in failure["reason"]


def test_losses_and_gains_of_similar_size_are_noise(gate, write_baseline):
    options = write_baseline(make_video_objects([50] * 10), make_video_objects([25] * 10), has_videos=True)
    candidate = make_predictions(make_video_objects([0] * 3 + [50] * 2 + [25] * 5))
    (result,) = gate.assert_passes(candidate, *options, "--max-drop", "recall=0.02")
    assert result["change"] == approx(-25 / 500)


@pytest.mark.parametrize(("lost_count", "status"), [(30, 0), (40, 1)])
def test_a_drop_of_over_a_fifth_is_not_noise(gate, write_baseline, lost_count, status):
    # Three videos lose objects and two gain 10: of 400 true positives, a net 70 or 100 are lost.
    options = write_baseline(make_video_objects([50] * 10), make_video_objects([40] * 10), has_videos=True)
    candidate = make_predictions(make_video_objects([40 - lost_count] * 3 + [50] * 2 + [40] * 5))
    (result,) = gate.report(candidate, *options, "--max-drop", "recall=0.02", status=status)["results"]
    assert result["high"] > 0
    assert ("too severe" in result["reason"]) == bool(status)


def test_false_positives_in_three_videos_are_not_noise(gate, write_baseline):
    objects = make_video_objects([20] * 10)
    candidate = make_predictions(objects + make_video_objects([40] * 3, y=500))
    (failure,) = gate.assert_fails(
        candidate, *write_baseline(objects, has_videos=True), "--max-drop=precision=0.02"
    )
    assert failure["value"] == approx(200 / 320)
    assert "one-sided" in failure["reason"]


@pytest.mark.parametrize("metric", ["recall", "bike:recall"])
@pytest.mark.parametrize(("lost_count", "status"), [(1, 0), (9, 0), (10, 1), (60, 1)])
def test_a_class_in_two_images_fails_from_ten_lost_objects(gate, write_baseline, metric, lost_count, status):
    # (19/20)^20 = 36% of the resamples lack image 1, so the interval contains 0.
    detected = make_video_objects([5] * 10) + make_grid(1, 2, category=2, y=500)
    options = write_baseline(detected + make_grid(lost_count, 1, category=2, y=500))
    report = gate.report(make_predictions(detected), *options, f"--max-drop={metric}=0", status=status)
    (result,) = report["results"]
    assert result["high"] == 0
    assert (f"{lost_count} lost objects" if status else "within noise") in result["reason"]


@pytest.mark.parametrize(("protocol", "point_count"), [("coco", 101), ("voc07", 11)])
def test_one_object_that_loses_a_recall_point_is_noise(gate, write_baseline, protocol, point_count):
    objects = [record for image in range(1, 21) for record in make_grid(80, image)]
    options = (*write_baseline(objects), "--protocol", protocol, "--max-drop", "0")
    (result,) = gate.assert_passes(make_predictions(objects[1:]), *options)
    assert result["change"] == approx(-1 / point_count)


def test_one_rare_object_is_noise_beside_a_drop_within_the_limit(gate, write_baseline):
    # Ten of 500 cars lower mean recall by 0.01, and one of two bikes by 0.25.
    objects = make_video_objects([50] * 10) + make_grid(2, 2, category=2, y=500)
    (result,) = gate.assert_passes(
        make_predictions(objects[10:-1]), *write_baseline(objects), "--max-drop=recall=0.02"
    )
    assert result["change"] == approx(-0.26)


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ([0] * 3 + [25] * 7, "one-sided drop"),
        ([15] + [25] * 9, "one-sided drop"),
        ([16] + [25] * 9, "within noise"),
        ([0] * 3 + [50] * 2 + [25] * 5, "within noise"),
        ([50] * 3 + [25] * 7, "one-sided gain"),
    ],
)
def test_compare_and_rank_name_one_sided_changes(boxeval, write, write_baseline, counts, verdict):
    write_baseline(make_video_objects([50] * 10), make_video_objects([25] * 10), has_videos=True)
    write("new.json", make_predictions(make_video_objects(counts)))
    arguments = "gt.json", "old.json", "new.json", "--conf", "0.5"
    (comparison,) = boxeval.report("compare", *arguments)["comparisons"]
    for change in comparison["metrics"]["recall"], comparison["classes"][0]["recall"]:
        assert change["low"] < 0 < change["high"]
        assert change["verdict"] == verdict
    _, second = boxeval.report("rank", *arguments, "--by", "recall")["runs"]
    assert second["tied_with_best"] == (verdict == "within noise")
