"""How the command reports its inputs, and that no output overwrites them."""

import subprocess

import pytest

LABEL = "0 0.5 0.5 0.2 0.2\n"
PREDICTION = "0 0.5 0.5 0.2 0.2 0.9\n"


@pytest.fixture
def dataset(write):
    write("set/data.yaml", "train: images/train\nval: val.txt\nnames: [cat]\n")
    write("set/val.txt", "./images/val/a.jpg\n./images/val/b.jpg\n")
    write("set/labels/train/t.txt", LABEL)
    write("set/labels/val/a.txt", LABEL)
    write("set/labels/val/b.txt", "")
    write("run/labels/a.txt", PREDICTION)


def test_standard_error_names_the_inputs_and_the_report_does_not(boxeval, example):
    output = boxeval("eval", *example, "--json", "-")
    assert f"info: ground truth {example[0]} (coco): 917 objects on 200 images\n" in output.stderr
    assert f"info: predictions {example[1]} (coco): 1897 predictions on " in output.stderr
    assert example[0].name not in output.stdout


def test_standard_error_names_the_split(boxeval, dataset):
    assert "(yolo, split val): 1 object on 2 images" in boxeval("eval", "set", "run").stderr


def test_quiet_hides_info_but_no_warning(boxeval, dataset):
    arguments = ("eval", "set", "run", "--min-score", "0.95")
    severities = {note["code"]: note["severity"] for note in boxeval.report(*arguments)["notes"]}
    assert (severities["no-image-sizes"], severities["no-predictions"]) == ("info", "warning")
    assert "info: " in boxeval(*arguments).stderr
    stderr = boxeval(*arguments, "--quiet").stderr
    assert "info: " not in stderr
    assert "warning: " in stderr


@pytest.mark.parametrize("command", ["eval", "lint", "errors", "thresholds", "check --min mAP=0.5"])
@pytest.mark.parametrize(
    "path",
    ["set/data.yaml", "set/val.txt", "set/labels/val/a.txt", "set/labels/val/b.txt", "run/labels/a.txt"],
)
def test_an_output_cannot_overwrite_a_file_inside_an_input(boxeval, dataset, tmp_path, command, path):
    content = (tmp_path / path).read_bytes()
    assert "would overwrite the input" in boxeval.get_error(
        *command.split(), "set", "run", "--markdown", path
    )
    assert (tmp_path / path).read_bytes() == content


def test_an_output_cannot_reach_an_input_through_a_link(boxeval, dataset, tmp_path):
    (tmp_path / "report.md").symlink_to("run/labels/a.txt")
    assert "would overwrite the input" in boxeval.get_error("eval", "set", "run", "--markdown", "report.md")


def test_an_earlier_output_inside_an_input_directory_is_replaced(boxeval, dataset, write):
    report = write("run/report.md", "old")
    boxeval("eval", "set", "run", "--markdown", report)
    assert "mAP" in report.read_text()


def test_a_plot_cannot_overwrite_an_input(boxeval, write):
    table = write("confusion_matrix.csv", "truth,predicted\na,a\nb,a\n")
    assert "would overwrite the input" in boxeval.get_error("classify", table, "--plots", ".")
    assert table.read_text() == "truth,predicted\na,a\nb,a\n"


def test_a_list_of_long_names_is_truncated_between_names(boxeval, pair):
    ground_truth = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": 1}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9]}],
    }
    names = [f"{'x' * 70}{index}.jpg" for index in range(5)]
    results = [{"file_name": name, "category_id": 1, "bbox": [0, 0, 9, 9], "score": 0.5} for name in names]
    assert f"({', '.join(names[:3])}, ...)" in boxeval.get_error("eval", *pair(ground_truth, results))


@pytest.mark.posix_only("Wine gives an inherited Unix descriptor no file id")
def test_an_output_cannot_overwrite_the_file_on_standard_input(boxeval, example, write):
    content = example[1].read_bytes()
    path = write("predictions.json", content)
    with path.open() as stream:
        command = [boxeval.path, "eval", example[0], "-", "--json", path]
        result = subprocess.run(command, stdin=stream, capture_output=True, text=True, check=False)
    assert (result.returncode, path.read_bytes()) == (2, content)
    assert "would overwrite the input" in result.stderr
