"""Installs boxeval's classes under pycocotools' module names."""

from __future__ import annotations

import importlib
import sys
import warnings
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from boxeval._options import make_options

SELECTION_OPTIONS = ("images", "classes", "protocol", "iou_type")


@dataclass(frozen=True)
class Installation:
    """Unpickling one in a worker process repeats the installation there."""

    options: dict[str, Any]

    def __reduce__(self) -> tuple[Any, ...]:
        return install_in_worker, (self.options,)

    def __deepcopy__(self, memo: Any) -> Installation:
        return self


def get_installation() -> Installation | None:
    return getattr(sys.modules.get("pycocotools"), "_boxeval_installation", None)


def add_module(name: str, **members: Any) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__spec__ = ModuleSpec(name, None, is_package="." not in name)
    vars(module).update(members)
    return module


def install_modules(options: dict[str, Any]) -> None:
    # Late: both import NumPy, and boxeval.coco imports this module.
    coco, mask = importlib.import_module("boxeval.coco"), importlib.import_module("boxeval.mask")
    sys.modules["pycocotools.mask"] = sys.modules["pycocotools._mask"] = mask
    add_module(
        "pycocotools",
        __path__=[],
        coco=add_module("pycocotools.coco", COCO=coco.COCO, maskUtils=mask),
        cocoeval=add_module(
            "pycocotools.cocoeval", COCOeval=coco.COCOeval, Params=coco.Params, maskUtils=mask
        ),
        mask=mask,
        _mask=mask,
        _boxeval_installation=Installation(options),
    )
    importlib.import_module("boxeval._peer_modules").install_peer_modules()


def install_in_worker(options: dict[str, Any]) -> None:
    """Does nothing in a main process, where the pickle may be an old file."""
    multiprocessing = sys.modules.get("multiprocessing")
    # A spawned process has no parent_process() yet while it unpickles its target's arguments.
    is_worker = multiprocessing and (
        multiprocessing.parent_process() or getattr(multiprocessing.current_process(), "_inheriting", False)
    )
    if is_worker and get_installation() is None:
        install_modules(options)


def init_as_pycocotools(**options: Any) -> None:
    """Makes `import pycocotools` give boxeval's classes. Call it before anything imports pycocotools.

    `options` are the command's, and become the defaults of every COCOeval.
    """
    for keyword in options.keys() & SELECTION_OPTIONS:
        raise TypeError(f"init_as_pycocotools takes no {keyword}: each COCOeval's `params` determine it")
    make_options(options)
    if get_installation() is None and sys.modules.keys() & {"pycocotools.coco", "pycocotools.cocoeval"}:
        warnings.warn(
            "pycocotools is already imported, and modules that imported it keep using it; "
            "call init_as_pycocotools() before importing them",
            RuntimeWarning,
            stacklevel=2,
        )
    install_modules(options)


def create_instance(installation: object, instance_class: Any) -> Any:
    """`installation` is unpickled first, since the module of `instance_class` may import pycocotools."""
    return object.__new__(instance_class)


class InstallsWhenUnpickled:
    def __reduce_ex__(self, protocol: Any) -> Any:
        reduced, installation = super().__reduce_ex__(max(protocol, 2)), get_installation()
        is_default = getattr(reduced[0], "__name__", "") == "__newobj__"
        return (
            (create_instance, (installation, type(self)), *reduced[2:])
            if installation and is_default
            else reduced
        )
