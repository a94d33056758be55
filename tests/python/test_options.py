"""Every keyword is applied or rejected, whether the load or the evaluation receives it."""

import importlib
import json

import pytest

pytestmark = [pytest.mark.no_sanitizer, pytest.mark.filterwarnings("ignore")]

# keyword: (value, the key in the report's "settings" or None, the saved value)
LOADING = {
    "min_score": (0.5, "min_score", 0.5),
    "classes": (["cat"], "classes", ["cat"]),
    "images": (["a.png"], "images", ["a.png"]),
    "slice": ("groups.csv", None, None),
    "class_agnostic": (True, "class_agnostic", True),
    "ignore_unknown": (True, "ignore_unknown", True),
    "frame_offset": (0, "frame_offset", 0),
    "split": ("test", "split", "test"),
    "root": (".", None, None),
    "merge": ({"pet": ["dog", 0]}, "merge", ["pet=cat,dog"]),
    "image_size": ((100, 100), "image_size", [100, 100]),
    "image_sizes": ("sizes.csv", "image_sizes_file", True),
    "names": ("names.txt", "names_file", True),
    "image_labels": ("verified.csv", "image_labels_file", True),
    "hierarchy": ("hierarchy.json", "hierarchy_file", True),
    "class_map": ("index0", "chosen", ["class_map"]),
    "gt_layout": ("cxcywhn", "chosen", ["gt_layout"]),
    "pred_layout": ("cxcywhn", "chosen", ["pred_layout"]),
    "iou_type": ("bbox", "chosen", ["iou_types"]),
    "score_column": ("last", "score_column", "last"),
}
AFTER_LOADING = {
    "protocol": ("voc", "iou", [0.5]),
    "iou": ([0.6, 0.7], "iou", [0.6, 0.7]),
    "max_dets": (7, "max_dets", [1, 7]),
    "area_ranges": ((10, 20), "area_ranges", [[0, None], [0, 10], [10, 20], [20, None]]),
    "pred_area": ("mask", "pred_area", None),
    "sigmas": ([0.1, 0.2], "sigmas", None),
    "nms": (0.5, "nms", 0.5),
    "conf": (0.5, "conf", 0.5),
    "resamples": (200, None, None),
    "group_by": ("groups.csv", None, None),
    "seed": (7, None, None),
    "image_dir": ("labels", None, None),
    "title": ("Night run", None, None),
    "quiet": (True, None, None),
    "threads": (3, None, None),
    "cpu": ("baseline", None, None),
}
SAMPLES = LOADING | AFTER_LOADING


@pytest.fixture(autouse=True)
def dataset(write, tmp_path, monkeypatch):
    png_header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x64\0\0\0\x64\x08\x02" + bytes(11) + b"IEND"  # 100x100
    write("data.yaml", "val: images/val\ntest: images/val\nnames: [cat, dog]\n")
    for name in "ab":
        write(f"images/val/{name}.png", png_header)
        write(f"labels/val/{name}.txt", "0 0.5 0.5 0.2 0.2\n1 0.2 0.2 0.2 0.2\n")
        write(f"predictions/{name}.txt", "0 0.5 0.51 0.2 0.2 0.9\n1 0.2 0.21 0.2 0.2 0.3\n")
    write("names.txt", "cat\ndog\n")
    write("verified.csv", "ImageID,LabelName,Confidence\nb,dog,0\n")
    write("hierarchy.json", {"Subcategory": [{"LabelName": "cat", "Subcategory": [{"LabelName": "dog"}]}]})
    write("sizes.csv", "file_name,width,height\na.png,100,100\nb.png,100,100\n")
    write("groups.csv", "file_name,group\na.png,day\nb.png,night\n")
    monkeypatch.chdir(tmp_path)


def evaluate_in_two_steps(package, load_keywords, score_keywords):
    make_options, library = package._options.make_options, package._library
    *inputs, _ = package.convert_inputs("data.yaml", "predictions", {})
    data = package._inputs.load_inputs(*inputs, make_options(load_keywords))
    evaluation = package._result.Request(*inputs, {}).evaluate(data, make_options(score_keywords))
    render = library.get_result_function("evaluation", "render")
    return library.take_c_string(library.call_checked(render, evaluation, library.JSON)).decode()


@pytest.mark.usefixtures("package")
def test_every_keyword_has_a_sample():
    assert set(SAMPLES) == set(importlib.import_module("boxeval._options").OPTION_NAMES)


@pytest.mark.parametrize("keyword", SAMPLES)
def test_keyword_is_applied_or_rejected(package, keyword):
    value, key, expected = SAMPLES[keyword]
    keywords = {keyword: value}
    report = package.evaluate("data.yaml", "predictions", **keywords).to_json()
    assert key is None or json.loads(report)["settings"][key] == expected
    assert evaluate_in_two_steps(package, keywords, {}) == report
    if keyword in LOADING:
        with pytest.raises(package.UsageError, match=f"--{keyword.replace('_', '-')} .* loaded without it"):
            evaluate_in_two_steps(package, {}, keywords)
    else:
        assert evaluate_in_two_steps(package, {}, keywords) == report
