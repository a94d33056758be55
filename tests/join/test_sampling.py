"""Sample-based decisions do not depend on the order of the images."""

import pytest

from join import cases
from join.cases import convert_boxes, map_field

# A fixed stride of 2654435761 visits 240 or 720 images in file order.
IMAGE_COUNTS = [240, 720, 257]


def create_results(image_count, is_detected):
    """Exact predictions on the selected images, and boxes that overlap nothing on the others."""
    ground_truth = cases.make_dataset(range(1, image_count + 1), per_image=6)
    return ground_truth, [
        r if is_detected(r["image_id"]) else r | {"bbox": [600, 440, 5, 5]}
        for r in cases.make_perfect_predictions(ground_truth)
    ]


@pytest.mark.parametrize("first_image", [1, 60, 150, 229])
@pytest.mark.parametrize(("detected_count", "has_note"), [(12, False), (11, True)])
def test_no_overlap_threshold_is_exact(run, first_image, detected_count, has_note):
    # 12 of 240 images are 5%.
    ground_truth, results = create_results(240, lambda image: 0 <= image - first_image < detected_count)
    assert ("no-overlap" in cases.get_note_counts(run.report(ground_truth, results))) == has_note


@pytest.mark.parametrize("image_count", IMAGE_COUNTS)
@pytest.mark.parametrize("is_first_half", [True, False])
def test_export_errors_are_found_in_either_half(run, image_count, is_first_half):
    ground_truth, results = create_results(
        image_count, lambda image: (2 * image <= image_count) == is_first_half
    )
    assert "--pred-layout cxcywh" in run.get_error(ground_truth, convert_boxes(results, "cxcywh"))
    assert "--class-map index0" in run.get_error(
        ground_truth, map_field(results, "category_id", lambda c: c - 1)
    )
    resized = map_field(results, "bbox", lambda box: [value / 2 for value in box])
    (note,) = [note for note in run.report(ground_truth, resized)["notes"] if note["code"] == "no-overlap"]
    assert "resized input" in str(note)
