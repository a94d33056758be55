"""Records lrp.json from the authors' fork of pycocotools.

PYTHONPATH=tests python tests/analysis/record_lrp.py CHECKOUT_OF_kemaloksuz/LRP-Error
"""

import contextlib
import copy
import importlib.util
import io
import json
import sys
from pathlib import Path

import numpy as np
import pycocotools

from support.lrp_cases import LRP_CASES
from support.reference import make_coco_index

ARRAYS = ("olrp", "olrp_loc", "olrp_fp", "olrp_fn", "lrp_opt_thr")


def load_fork(checkout):
    """Only its cocoeval.py, as a module of the installed pycocotools."""
    path = Path(checkout, "pycocotools/pycocotools/cocoeval.py")
    spec = importlib.util.spec_from_file_location(f"{pycocotools.__name__}.lrp_cocoeval", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def record_case(fork, iou_type, ground_truth, results):
    dataset = make_coco_index(ground_truth)
    with contextlib.redirect_stdout(io.StringIO()), np.errstate(invalid="ignore"):
        evaluation = fork.COCOeval(dataset, dataset.loadRes(copy.deepcopy(results)), iou_type)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    classes = np.stack([evaluation.eval[name][:, 0, -1] for name in ARRAYS], axis=1)
    rows = [[*evaluation.stats[12:16], np.nan], *classes[classes[:, 0] > -1]]
    return [[float(value) if value > -1 else None for value in row] for row in rows]


if __name__ == "__main__":
    module = load_fork(sys.argv[1])
    lines = [f'"{name}": {json.dumps(record_case(module, *case))}' for name, case in LRP_CASES.items()]
    Path(__file__).with_name("lrp.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
