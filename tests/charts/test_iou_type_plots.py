"""The file names, titles and similarity of the plots of each IoU type."""

from xml.etree import ElementTree

import pytest

CONFUSION = ["confusion_matrix", "confusion_matrix_normalized"]
PLOT_NAMES = {
    "errors": [*CONFUSION, "error_costs", "class_ap", "reliability"],
    "compare": ["compare_PR_curve", "compare_F1_curve", "compare_classes"],
    "thresholds": ["miss_rate_fppi", "froc", "image_roc"],
}
# For each type of an example: its name, the prefix of its curves, its label in titles, and its similarity.
BOX = ("bbox", "Box", "Box", "IoU")
EXAMPLE_TYPES = {
    "masks": [BOX, ("segm", "Mask", "Mask", "mask IoU")],
    "keypoints": [BOX, ("keypoints", "Pose", "Pose", "OKS")],
    "rotated": [("obb", "Box", "Rotated box", "rotated IoU")],
}


def list_expected_plots(command, index, iou_type, prefix):
    if command == "eval":
        return [f"{prefix}{kind}_curve" for kind in ("P", "R", "F1", "PR")] + ([] if index else CONFUSION)
    names = [f"{name}_{iou_type}" if index else name for name in PLOT_NAMES[command]]
    return names + (["keypoint_errors"] if (command, iou_type) == ("errors", "keypoints") else [])


@pytest.mark.parametrize("command", ["eval", *PLOT_NAMES])
@pytest.mark.parametrize("directory", EXAMPLE_TYPES)
def test_each_plot_names_its_type_and_similarity(boxeval, get_example, tmp_path, directory, command):
    paths = get_example(directory)
    inputs = [*paths, "--resamples", 100] if command == "compare" else paths[:2]
    boxeval(command, *inputs, "--plots", "out", "--plot-format", "svg")
    expected = {
        name: (label, similarity)
        for index, (iou_type, prefix, label, similarity) in enumerate(EXAMPLE_TYPES[directory])
        for name in list_expected_plots(command, index, iou_type, prefix)
    }
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        name + extension for name in expected for extension in (".svg", ".csv")
    }
    for name, (label, similarity) in expected.items():
        title, *texts = (
            text.text or "" for text in ElementTree.parse(tmp_path / f"out/{name}.svg").iterfind("{*}text")
        )
        assert title.startswith(f"{label}: ") or name == "keypoint_errors", name
        assert similarity in texts[0] or name.startswith(("image_roc", "compare_classes")), name
        assert "IoU" not in " ".join(texts).replace(similarity, ""), name


def test_an_empty_image_roc_plot_gives_the_cause(boxeval, get_example, tmp_path):
    boxeval("thresholds", *get_example("keypoints")[:2], "--plots", "out", "--plot-format", "svg")
    assert "every image has objects" in (tmp_path / "out/image_roc.svg").read_text(encoding="utf-8")
