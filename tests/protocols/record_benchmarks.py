"""Store what a benchmark's own code gives on the test cases:
    PYTHONPATH=tests python tests/protocols/record_benchmarks.py PROTOCOL CHECKOUT

PROTOCOL      CHECKOUT                            Needs
lvis-fixed    achalddave/large-vocab-devil        lvis 0.5.3
visdrone      VisDrone/VisDrone2018-DET-toolkit   GNU Octave
crowdhuman    xg-chu/CrowdDet                     NumPy
open-images   tensorflow/models                   pandas, pycocotools, six
"""

import copy
import io
import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import MagicMock, patch

import numpy as np

from support.benchmark_cases import (
    CASE_COUNT,
    CASE_WRITERS,
    HEIGHT,
    HIERARCHY,
    OPEN_IMAGES_CLASSES,
    WIDTH,
)
from support.file_writer import make_writer

OUTPUT_PATH = Path(__file__).resolve().with_name("benchmarks.json")
PROTOCOL, CHECKOUT = sys.argv[1], Path(sys.argv[2]).resolve()
np.float, np.NAN = float, np.nan  # removed from NumPy


def stub_modules(*names):
    sys.modules.update({name: MagicMock() for name in names})


def run_lvis_fixed(directory, arguments):
    from lvis import LVISEval

    stub_modules("lvdevil", "lvdevil.utils", "lvdevil.utils.logger")
    argv = ["", *map(str, arguments[:2]), str(directory), "--type", arguments[-1]]
    with patch.object(sys, "argv", argv), patch.object(LVISEval, "print_results", autospec=True) as printer:
        runpy.run_path(CHECKOUT / "scripts/evaluate_ap_fixed.py", run_name="__main__")
    results = printer.call_args.args[0].results
    suffixes = ["", "50", "75", "_small", "_medium", "_large", "_rare", "_common", "_frequent"]
    values = {
        "mAP" + suffix: results["AP" + suffix.lstrip("_")[: 1 if "_" in suffix else 2]] for suffix in suffixes
    }
    return {name: None if value == -1 else value for name, value in values.items()}


def run_visdrone(directory, _arguments):
    """The toolkit reads each image only for its size."""
    (directory / "imread.m").write_text(f"function image = imread(~)\nimage = zeros({HEIGHT}, {WIDTH});\n")
    (directory / "mean2.m").write_text("function value = mean2(array)\nvalue = mean(array(:));\n")
    script = f"""addpath('{CHECKOUT}/utils'); names = findImageList('annotations');
        [gt, det] = saveAnnoRes('annotations', 'results', '.', numel(names), names);
        [values{{1:7}}] = calcAccuracy(numel(names), gt, det); printf('%.17g ', values{{:}})"""
    output = subprocess.run(
        ["octave-cli", "--eval", script], cwd=directory, stdout=subprocess.PIPE, check=True
    )
    names = ["mAP", "mAP50", "mAP75", "AR1", "AR10", "AR100", "AR"]
    return {name: float(text) / 100 for name, text in zip(names, output.stdout.split()[-7:], strict=True)}


def run_crowdhuman(_directory, arguments):
    sys.path.append(str(CHECKOUT / "lib"))
    from evaluate.compute_APMR import compute_APMR

    return dict(zip(["mAP", "MR-2"], compute_APMR(arguments[1], arguments[0], "box"), strict=True))


def run_open_images(directory, _arguments):
    """The steps of oid_challenge_evaluation.py, whose arithmetic does not use TensorFlow."""
    sys.path.append(str(CHECKOUT / "research"))
    stub_modules(
        "tensorflow", "tensorflow.compat", "tensorflow.compat.v1", "absl", "google", "google.protobuf"
    )
    stub_modules("object_detection.protos")
    import pandas as pd
    from object_detection.dataset_tools import oid_hierarchical_labels_expansion as expansion
    from object_detection.metrics import oid_challenge_evaluation_utils as utils
    from object_detection.utils import object_detection_evaluation as evaluation

    def read_expanded(name, expand_row):
        header, *rows = (directory / name).read_text().splitlines(keepends=True)
        return pd.read_csv(io.StringIO(header + "".join(line for row in rows for line in expand_row(row))))

    expander = expansion.OIDHierarchicalLabelsExpansion(HIERARCHY)
    boxes = read_expanded("boxes.csv", expander.expand_boxes_or_segments_from_csv)
    labels = read_expanded("labels.csv", expander.expand_labels_from_csv)
    results = pd.read_csv(directory / "results.csv")
    ids = {name: number for number, name in enumerate(OPEN_IMAGES_CLASSES, 1)}
    evaluator = evaluation.OpenImagesChallengeEvaluator([{"id": ids[name], "name": name} for name in ids])
    annotations = pd.concat([boxes, labels.rename(columns={"Confidence": "ConfidenceImageLabel"})])
    for image, rows in annotations.groupby("ImageID"):
        objects = copy.deepcopy(utils.build_groundtruth_dictionary(rows, ids))  # pandas 3's are read-only
        evaluator.add_single_ground_truth_image_info(image, objects)
        predictions = utils.build_predictions_dictionary(results[results["ImageID"] == image], ids)
        evaluator.add_single_detected_image_info(image, predictions)
    return {"mAP": evaluator.evaluate()["OpenImagesDetectionChallenge_Precision/mAP@0.5IOU"]}


RUNNERS = {
    "lvis-fixed": run_lvis_fixed,
    "visdrone": run_visdrone,
    "crowdhuman": run_crowdhuman,
    "open-images": run_open_images,
}
cases = []
for seed in range(CASE_COUNT):
    with tempfile.TemporaryDirectory() as temporary:
        case_directory = Path(temporary)
        cases.append(
            RUNNERS[PROTOCOL](case_directory, CASE_WRITERS[PROTOCOL](make_writer(case_directory), seed))
        )
stored = json.loads(OUTPUT_PATH.read_text()) if OUTPUT_PATH.exists() else {}
OUTPUT_PATH.write_text(json.dumps(stored | {PROTOCOL: cases}, indent=1, sort_keys=True) + "\n")
