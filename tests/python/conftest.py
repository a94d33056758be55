"""The package is imported lazily from the build directory, because a sanitized library cannot be loaded."""

import importlib
import sys

import pytest


@pytest.fixture(scope="session")
def package(build_directory):
    sys.path.insert(0, str(build_directory / "python"))
    return importlib.import_module("boxeval")


@pytest.fixture(scope="session")
def coco(package):
    return importlib.import_module("boxeval.coco")


@pytest.fixture(scope="session")
def example(project_root):
    return project_root / "data/ground_truth.json", project_root / "data/predictions.json"


@pytest.fixture
def install(package):
    def list_module_names():
        return [name for name in sys.modules if name.partition(".")[0] == "pycocotools"]

    original_modules = {name: sys.modules.pop(name) for name in list_module_names()}
    yield package.init_as_pycocotools
    for name in list_module_names():
        del sys.modules[name]
    sys.modules.update(original_modules)
