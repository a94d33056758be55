"""Fixtures for the tests that run the built command. BOXEVAL_BUILD is the build directory."""

import functools
import gc
import json
import os
import random
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.file_writer import make_writer  # noqa: E402 (its package is registered first)

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BOXEVAL_BUILD", ROOT / "build")).resolve()
# tools/package/test-windows puts a launcher for Wine at the command's usual path.
IS_WINDOWS_BUILD = (BUILD / "tools/cli/boxeval.exe").exists()

# A sanitized process starts ten times as slowly.
SANITIZED_CASE_COUNT = 1
UNSAMPLED_TESTS = ("fuzz/", "test_truncated_files", "test_untrusted_text")

# Sanitizers exit with 1 by default, which is also a status that tests expect of the command. In CI, undefined
# behavior raises SIGILL.
os.environ["ASAN_OPTIONS"] = "exitcode=99:handle_sigill=1"
os.environ["UBSAN_OPTIONS"] = "exitcode=99:halt_on_error=1:print_stacktrace=1"


@functools.cache
def is_build_sanitized():
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    return any(option["name"] == "b_sanitize" and option["value"] not in ("none", []) for option in options)


def sample_parametrized_cases(items):
    """A seeded sample of each function's cases. Tests of hostile input keep all of theirs."""
    cases_by_function = defaultdict(list)
    for item in items:
        cases_by_function[item.nodeid.partition("[")[0]].append(item)
    return [
        item
        for name, cases in cases_by_function.items()
        for item in (
            cases
            if len(cases) <= SANITIZED_CASE_COUNT or any(part in name for part in UNSAMPLED_TESTS)
            else random.Random(name).sample(cases, SANITIZED_CASE_COUNT)
        )
    ]


def pytest_collection_modifyitems(items):
    if is_build_sanitized() and os.environ.get("BOXEVAL_THOROUGH") != "1":
        items[:] = sample_parametrized_cases(items)
    # Only a Windows interpreter can load the library of a Windows build. Another tests just the command.
    if IS_WINDOWS_BUILD and os.name != "nt":
        items[:] = [item for item in items if "boxeval" in item.fixturenames]


def pytest_collection_finish():
    gc.freeze()  # otherwise each full collection scans every test item and imported module


def pytest_runtest_setup(item):
    if (marker := item.get_closest_marker("posix_only")) and IS_WINDOWS_BUILD:
        pytest.skip(f"needs POSIX: {marker.args[0]}")
    if item.get_closest_marker("windows_only") and not IS_WINDOWS_BUILD:
        pytest.skip("needs the Windows build")
    # Loading a sanitized library would abort the interpreter.
    if (item.get_closest_marker("no_sanitizer") or "package" in item.fixturenames) and is_build_sanitized():
        pytest.skip("cannot run under a sanitizer")


@pytest.fixture(scope="session")
def seed_step():
    """Long sweeps run a sample of their seeds: the references are slow, and so are sanitized processes."""
    return 1 if os.environ.get("BOXEVAL_THOROUGH") == "1" else 21 if is_build_sanitized() else 3


@dataclass(frozen=True)
class Output:
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Command:
    path: Path
    working_directory: Path

    def __call__(self, *args, stdin=b"", env=None, status=0):
        """Run the command and assert its exit status. `stdin` is text or bytes; `env` extends os.environ."""
        result = subprocess.run(
            [self.path, *map(str, args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            env=os.environ | (env or {}),
            cwd=self.working_directory,
            capture_output=True,
            timeout=120,
            check=False,
        )
        stderr = result.stderr.decode(errors="backslashreplace")
        assert result.returncode == status, f"status {result.returncode}, not {status}:\n{stderr}"
        return Output(result.stdout.decode(), stderr)

    def report(self, *args, **options):
        """The parsed output of `--json -`."""
        return json.loads(self(*args, "--json", "-", **options).stdout)

    def get_error(self, *args, **options):
        """The error message of a run that must exit with status 2, without the preceding notes."""
        stderr = self(*args, status=2, **options).stderr
        return stderr[max(stderr.find("boxeval: error:"), 0) :]


@pytest.fixture(scope="session")
def build_directory():
    return BUILD


@pytest.fixture(scope="session")
def project_root():
    return ROOT


@pytest.fixture
def boxeval(tmp_path):
    """The command, run inside tmp_path."""
    return Command(BUILD / "tools/cli" / ("boxeval.exe" if os.name == "nt" else "boxeval"), tmp_path)


@pytest.fixture
def write(tmp_path):
    """write(name, content) writes bytes, text or (any other type) JSON to tmp_path and returns the path."""
    return make_writer(tmp_path)


@pytest.fixture
def pair(write):
    """pair(ground_truth, results) writes both and returns their paths."""
    return lambda ground_truth, results: (write("gt.json", ground_truth), write("pred.json", results))


@pytest.fixture(scope="session")
def example():
    """The paths of the example's ground truth and predictions."""
    return ROOT / "data/ground_truth.json", ROOT / "data/predictions.json"


@pytest.fixture(scope="session")
def get_example():
    """get_example("masks") returns the paths of that example's ground truth and of its two models."""
    names = ("ground_truth", "predictions", "predictions_new")
    return lambda directory: [ROOT / "data" / directory / f"{name}.json" for name in names]
