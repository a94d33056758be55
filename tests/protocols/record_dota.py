"""Store what the DOTA devkit gives on the test cases. It needs g++, Matplotlib and a checkout of
CAPTAIN-WHU/DOTA_devkit (commit 99388551):
    PYTHONPATH=tests python tests/protocols/record_dota.py DEVKIT_DIRECTORY
"""

import contextlib
import ctypes
import io
import json
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from support.file_writer import make_writer
from support.protocol_cases import write_dota_case

OUTPUT_PATH = Path(__file__).resolve().with_name("dota.json")
DEVKIT = Path(sys.argv[1]).resolve()
SCRIPTS = {"dota": "dota_evaluation_task1.py", "dota@1.5": "dota-v1.5_evaluation_task1.py"}
BINDING = """#include "polyiou.cpp"
extern "C" double compute_iou(double *a, double *b) { return iou_poly({a, a + 8}, {b, b + 8}); }
"""


def build_polyiou(directory):
    """The devkit's C++ function, without its SWIG wrapper."""
    library = directory / "polyiou.so"
    command = ["g++", "-shared", "-fPIC", "-I", DEVKIT, "-xc++", "-", "-o", library]
    subprocess.run(command, input=BINDING.encode(), check=True)
    compute_iou = ctypes.CDLL(library).compute_iou
    compute_iou.restype = ctypes.c_double
    return SimpleNamespace(iou_poly=compute_iou, VectorDouble=lambda values: (ctypes.c_double * 8)(*values))


def run_script(name, directory):
    """Runs the script's main(), whose paths and class list are constants, on the files in `directory`."""
    main = runpy.run_path(DEVKIT / name)["main"]
    voc_eval, class_aps = main.__globals__["voc_eval"], {}

    def evaluate_class(_predictions, _labels, _images, class_name, **options):
        paths = [
            str(directory / path) for path in ("Task1/Task1_{:s}.txt", "labelTxt/{:s}.txt", "images.txt")
        ]
        if class_name == "container-crane":  # v1.5's extra class, which the cases lack
            return None, None, 0
        result = voc_eval(*paths, class_name, **options)
        class_aps[class_name] = float(result[2])
        return result

    main.__globals__["voc_eval"] = evaluate_class
    with contextlib.redirect_stdout(io.StringIO()) as output:
        main()
    return {"mAP": float(output.getvalue().split("map:")[1].split()[0]), "classes": class_aps}


stored = {protocol: [] for protocol in SCRIPTS}
with tempfile.TemporaryDirectory() as temporary:
    sys.modules["polyiou"] = build_polyiou(Path(temporary))
    for seed in range(4):
        directory = Path(temporary) / str(seed)
        write = make_writer(directory)
        write("images.txt", "\n".join(write_dota_case(write, seed)))
        for protocol, script in SCRIPTS.items():
            stored[protocol].append(run_script(script, directory))
OUTPUT_PATH.write_text(json.dumps(stored) + "\n")
