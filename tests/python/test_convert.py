import json

import pytest

DATASET = {
    "images": [{"id": 5, "file_name": "a.jpg", "width": 200, "height": 100}],
    "categories": [{"id": 3, "name": "cat"}],
    "annotations": [{"id": 1, "image_id": 5, "category_id": 3, "bbox": [20, 10, 40, 50]}],
}


def test_labels_in_memory_are_written_with_their_losses(package, tmp_path):
    with pytest.warns(package.NoteWarning):
        notes = package.convert(DATASET, tmp_path / "out", "yolo")
    assert [note.code for note in notes] == ["images-not-linked", "ids-changed"]
    assert (tmp_path / "out/labels/val/a.txt").read_text() == "0 0.2 0.35 0.2 0.5\n"


def test_predictions_get_the_ids_and_overwrite_no_input(package, write, tmp_path):
    ground_truth = write("gt.json", DATASET)
    write("dump/a.txt", "0 0.2 0.35 0.2 0.5 0.125\n")
    package.convert(tmp_path / "dump", tmp_path / "out.json", "coco", ground_truth=ground_truth, quiet=True)
    expected = [{"image_id": 5, "category_id": 3, "bbox": [20, 10, 40, 50], "score": 0.125}]
    assert json.loads((tmp_path / "out.json").read_text()) == expected
    with pytest.raises(package.UsageError, match="would overwrite the input"):
        package.convert(ground_truth, ground_truth, "csv")


def test_error_while_writing_names_the_predictions(package, write, tmp_path):
    """The path that was passed to the library is freed before the output is written."""
    write("dump/a.txt", "0 0.2 0.35 0.2 0.5 0.125\n")
    with pytest.raises(package.InputError) as error:
        package.convert(tmp_path / "dump", tmp_path / "out.json", "coco", content="predictions")
    assert str(error.value).startswith(f"{tmp_path / 'dump'}: coco takes pixels")
