"""The modules and package metadata of faster-coco-eval and lvis-api, for init_as_pycocotools."""

from __future__ import annotations

import re
import sys
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from boxeval import _faster, _lvis, mask
from boxeval._faster_torch import FasterCocoEvaluator
from boxeval._installer import add_module

# The releases whose interfaces are reproduced.
VERSIONS = {"faster-coco-eval": "1.8.1", "lvis": "0.5.3", "pycocotools": "2.0.11"}
TORCH_MODULE = "faster_coco_eval.utils.pytorch"


class ProvidedDistribution(metadata.Distribution):
    def __init__(self, name: str) -> None:
        self.text = f"Metadata-Version: 2.1\nName: {name}\nVersion: {VERSIONS[name]}\n"

    def read_text(self, filename: str) -> str | None:
        return self.text if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return Path(__file__).parent / path


class ProvidedDistributionFinder(metadata.DistributionFinder):
    """Answers queries by name: Ultralytics runs pip for a package that importlib.metadata does not find."""

    def find_spec(self, *arguments: Any) -> None:
        return None

    def find_distributions(self, context: Any = None) -> list[metadata.Distribution]:
        name = re.sub(r"[-_.]+", "-", getattr(context, "name", None) or "").lower()
        return [ProvidedDistribution(name)] if name in VERSIONS else []


def keep_installation() -> None:
    """faster_coco_eval.init_as_pycocotools: pycocotools is already replaced, and keeps its options."""


@cache
def get_torchvision_member(name: str) -> Any:
    """A module's `__getattr__`, so that only the users of this class import torchvision."""
    if name != "FasterCocoDetection":
        raise AttributeError(f"boxeval provides no {name!r} in {TORCH_MODULE}")
    # A subclass, not an alias: D-FINE calls super(FasterCocoDetection, self).__init__.
    return type(name, (import_module("torchvision.datasets").CocoDetection,), {"__module__": TORCH_MODULE})


def install_peer_modules() -> None:
    classes = {"COCO": _faster.COCO, "COCOeval_faster": _faster.COCOeval_faster}
    evaluation = {"COCOeval": _faster.COCOeval_faster, "Params": _faster.Params, **classes}
    torch_members = {"FasterCocoEvaluator": FasterCocoEvaluator, "__getattr__": get_torchvision_member}
    lvis_classes = {name: getattr(_lvis, name) for name in ("LVIS", "LVISResults", "LVISEval")}
    # A package precedes its modules.
    modules: dict[str, dict[str, Any]] = {
        "faster_coco_eval": {
            "__version__": VERSIONS["faster-coco-eval"],
            "init_as_pycocotools": keep_installation,
            **classes,
        },
        "faster_coco_eval.core": classes,
        "faster_coco_eval.core.coco": {"COCO": _faster.COCO},
        "faster_coco_eval.core.cocoeval": evaluation,
        "faster_coco_eval.core.faster_eval_api": evaluation,
        "faster_coco_eval.core.mask": {
            "segmToRle": _faster.segmToRle,
            **{name: getattr(mask, name) for name in mask.__all__},
        },
        "faster_coco_eval.utils": {},
        TORCH_MODULE: torch_members,
        f"{TORCH_MODULE}.coco_dataset": torch_members,
        f"{TORCH_MODULE}.coco_eval": torch_members,
        "lvis": lvis_classes,
        "lvis.lvis": lvis_classes,
        "lvis.results": lvis_classes,
        "lvis.eval": {"Params": _lvis.Params, **lvis_classes},
    }
    for name, members in modules.items():
        module, (parent, _, child) = add_module(name, __path__=[], **members), name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
    core = sys.modules["faster_coco_eval.core"]
    vars(sys.modules["faster_coco_eval"]).update(
        mask=core.mask, coco=core.coco, cocoeval=core.faster_eval_api
    )
    if not any(isinstance(finder, ProvidedDistributionFinder) for finder in sys.meta_path):
        sys.meta_path.append(ProvidedDistributionFinder())
