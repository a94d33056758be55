"""Following an option that an error suggests never gives a wrong score.

Each seed breaks a valid export in one or two ways, follows every suggested option until the run succeeds or
no option is left, and compares the result with pycocotools on the unbroken data.
"""

import json
import random
import re
import subprocess
from dataclasses import dataclass

import pytest

from join import cases
from join.cases import convert_boxes, make_prediction, map_field
from support.reference import run_reference

SEED_COUNT = 160
LAYOUTS = ["xyxy", "cxcywh", "xywhn", "xyxyn", "cxcywhn"]
CLASS_LISTS = [(1, 2, 3), (0, 1, 2, 3), (2, 5, 9), tuple(range(15)), tuple(range(1, 16)), (1, 18, 44, 90)]
# Options whose value is a placeholder in capitals, such as FILE, need information that only the user has.
OPTION = re.compile(r"--(?:ignore-unknown|class-agnostic|[a-z-]+ [a-z][a-z0-9+-]*)")
# These faults are indistinguishable from a bad model, so they get a low score and a warning.
WARNING_CODES = {"no-overlap", "class-order"}


@dataclass
class Export:
    ground_truth: dict
    results: list
    class_ids: tuple

    def renumber(self, convert):
        self.results = map_field(self.results, "category_id", convert)

    def change_annotations(self, annotations):
        self.ground_truth = self.ground_truth | {"annotations": annotations}


def shift_class_ids(export, rng):
    export.renumber(rng.choice([1, -1] if min(export.class_ids) else [1]).__add__)


def write_class_indices(export, rng):
    start = rng.choice([0, 1])
    export.renumber(lambda c: export.class_ids.index(c) + start)


def write_coco_ids(export, rng):
    export.renumber(lambda c: cases.COCO_IDS[export.class_ids.index(c)])


def write_unrelated_ids(export, rng):
    ids = rng.sample(range(100, 200), len(export.class_ids))
    export.renumber(dict(zip(export.class_ids, ids, strict=True)).get)


def reverse_class_indices(export, rng):
    export.renumber(export.class_ids[::-1].index)


def rename_one_class_id(export, rng):
    renamed = rng.choice(export.class_ids)
    export.renumber(lambda c: 500 if c == renamed else c)


def write_one_unlisted_class(export, rng):
    class_id = rng.choice([max(export.class_ids) + 2, 300])
    export.renumber(lambda c: class_id)


def add_unlisted_class(export, rng):
    images = sorted({r["image_id"] for r in export.results})
    export.results += [make_prediction(i, 400, cases.make_random_box(rng), rng.random() / 3) for i in images]


def shift_annotation_class_ids(export, rng):
    export.renumber(lambda c: c + 1)
    export.change_annotations(map_field(export.ground_truth["annotations"], "category_id", lambda c: c + 1))


def change_prediction_layout(export, rng):
    export.results = convert_boxes(export.results, rng.choice(LAYOUTS))


def change_ground_truth_layout(export, rng):
    export.change_annotations(convert_boxes(export.ground_truth["annotations"], rng.choice(LAYOUTS)))


def write_xyxy_in_both(export, rng):
    export.results = convert_boxes(export.results, "xyxy")
    export.change_annotations(convert_boxes(export.ground_truth["annotations"], "xyxy"))


def write_y_before_x(export, rng):
    export.results = map_field(
        convert_boxes(export.results, "xyxyn"), "bbox", lambda b: [b[1], b[0], b[3], b[2]]
    )


def negate_sizes(export, rng):
    export.results = map_field(export.results, "bbox", lambda b: [b[0] + b[2], b[1] + b[3], -b[2], -b[3]])


def add_unlisted_images(export, rng):
    class_id = export.results[0]["category_id"]
    export.results += [
        r | {"image_id": r["image_id"] + 1000, "category_id": class_id} for r in export.results[:9]
    ]


def shift_image_ids(export, rng):
    export.results = map_field(export.results, "image_id", rng.choice([1, -1, 5]).__add__)


def rename_some_images(export, rng):
    step = rng.choice([1, 2, 7])
    export.results = map_field(export.results, "image_id", lambda i: i if i % step else i + 1000)


def predict_another_larger_dataset(export, rng):
    other = cases.make_dataset(range(1, 61), export.class_ids, seed=rng.random())
    export.results = cases.simulate_detector(other, rng)


CLASS_FAULTS = [
    shift_class_ids,
    write_class_indices,
    write_coco_ids,
    write_unrelated_ids,
    reverse_class_indices,
    rename_one_class_id,
    write_one_unlisted_class,
    add_unlisted_class,
    shift_annotation_class_ids,
]
BOX_FAULTS = [
    change_prediction_layout,
    change_ground_truth_layout,
    write_xyxy_in_both,
    write_y_before_x,
    negate_sizes,
]
IMAGE_FAULTS = [add_unlisted_images, shift_image_ids, rename_some_images, predict_another_larger_dataset]


def identify_images(results, style):
    if style == "id":
        return results
    results = map_field(results, "image_id", "img{}".format)
    return results if style == "stem" else [r | {"file_name": r["image_id"] + ".jpg"} for r in results]


def follow_options(boxeval, paths, options=()):
    """Yields (options, report) for every successful run that the errors lead to."""
    command = [boxeval.path, "eval", *paths, *" ".join(options).split(), "--json", "-"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode in (0, 2), result.stderr
    if result.returncode == 0:
        yield options, json.loads(result.stdout)
        return
    for option in OPTION.findall(result.stderr):
        assert option.split()[0] not in " ".join(options), f"{options} led to: {result.stderr}"
        yield from follow_options(boxeval, paths, (*options, option))


def compute_reference_map(ground_truth, results, **params):
    annotations = [
        a | {"area": a["bbox"][2] * a["bbox"][3], "iscrowd": 0} for a in ground_truth["annotations"]
    ]
    return run_reference(ground_truth | {"annotations": annotations, "info": {}}, results, **params)[0].stats[
        0
    ]


def check_seed(boxeval, pair, seed):
    """Returns the options that were followed to a result."""
    rng = random.Random(seed)
    class_ids = rng.choice(CLASS_LISTS)
    ground_truth = cases.make_dataset(range(1, 21), class_ids, seed=seed)
    results = cases.simulate_detector(ground_truth, rng, confusion=0.05, fp_per_image=2)
    export = Export(ground_truth, list(results), class_ids)
    groups = rng.sample([CLASS_FAULTS, CLASS_FAULTS, BOX_FAULTS, IMAGE_FAULTS], rng.choice([1, 1, 2]))
    faults = [rng.choice(group) for group in (IMAGE_FAULTS, CLASS_FAULTS, BOX_FAULTS) if group in groups]
    for fault in faults:
        fault(export, rng)
    paths = pair(
        export.ground_truth, identify_images(export.results, rng.choice(["id", "id", "stem", "file_name"]))
    )
    followed = set()
    for options, report in follow_options(boxeval, paths):
        if not options and WARNING_CODES & set(cases.get_note_counts(report)):
            continue
        expected = compute_reference_map(
            ground_truth, results, useCats=int("--class-agnostic" not in options)
        )
        context = f"seed {seed}: {[fault.__name__ for fault in faults]} with {options}"
        assert report["metrics"]["mAP"] == pytest.approx(expected, abs=1e-9), context
        followed |= {option.split()[0] for option in options}
    return followed


@pytest.mark.no_sanitizer
def test_suggested_options_give_the_score_of_the_unbroken_export(boxeval, pair):
    followed = set().union(*(check_seed(boxeval, pair, seed) for seed in range(SEED_COUNT)))
    assert followed == {"--class-map", "--class-agnostic", "--ignore-unknown", "--pred-layout", "--gt-layout"}
