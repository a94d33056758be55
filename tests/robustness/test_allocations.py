"""When an allocation or a thread start fails, a run gives the expected output or an out-of-memory error."""

import shutil
from dataclasses import replace

import pytest

from support.cli_cases import FAILING_RUNS, RUNS, sample_cases

pytestmark = [
    pytest.mark.no_sanitizer,
    pytest.mark.posix_only("LD_PRELOAD"),
    pytest.mark.usefixtures("inputs"),
]


def describe_mismatch(result, expected, fault):
    if result == expected:
        return None
    if result.status != 2:
        changed = [name for name in expected.files if result.files.get(name) != expected.files[name]]
        return f"status {result.status}, changed {changed}, {result.stderr[-200:]}"
    if b"out of memory" not in result.stderr or not expected.stdout.startswith(result.stdout):
        return result.stderr[-200:]
    for name, content in result.files.items():
        if fault == "memory" and ".tmp/" in name:
            continue  # removing a temporary directory needs opendir, which allocates
        # `check` writes its error instead of its results.
        if content != expected.files.get(name) and b"out of memory" not in content:
            return f"{name} is wrong"
    return None


def find_mismatches(run, args, fault, fault_indices, expected):
    return {
        fault_index: mismatch
        for fault_index in fault_indices
        if (mismatch := describe_mismatch(run(args, fault, fault_index), expected, fault))
    }


def assert_handles_failed_allocations(run, args, expected, sample_size):
    """Fails the first and the last allocation of each call stack. Those between repeat the same paths."""
    calls = [(stack_hash, i) for i, stack_hash in enumerate(run.list_injection_points(args, "allocation"))]
    first_indices = sorted(dict(reversed(calls)).values())
    fault_indices = sample_cases(sorted({*first_indices, *dict(calls).values()}), sample_size)
    assert find_mismatches(run, args, "allocation", fault_indices, expected) == {}
    assert find_mismatches(run, args, "memory", sample_cases(first_indices[::8], 4), expected) == {}
    assert run(args, "memory", 0).status == 2


@pytest.mark.parametrize("name", RUNS)
def test_failed_allocations(run, name):
    args = RUNS[name] + " --threads 1"
    expected = run(args)
    assert expected.status == (name in FAILING_RUNS), expected.stderr
    assert_handles_failed_allocations(run, args, expected, 16)


@pytest.mark.parametrize(
    "args",
    [
        "check {} --baseline types/report-bbox-segm.json --max-drop recall=0 --baseline-predictions "
        "types/predictions.json --significant --resamples 100 --json out/r.json",
        "compare {} types/predictions.json --iou-type bbox,segm --resamples 100 "
        "--json out/r.json --csv out/r.csv",
        "errors {} --iou-type bbox,segm --json out/r.json --csv out/r.csv --class-csv out/c.csv",
        "thresholds {} --iou-type bbox,segm --json out/r.json --csv out/r.csv",
    ],
    ids=lambda args: args.split()[0],
)
def test_failed_allocations_with_several_iou_types(run, project_root, tmp_path, args):
    shutil.copytree(project_root / "tests/analysis/gate/version-2", tmp_path / "types")
    args = args.format("types/ground_truth.json types/predictions.json") + " --threads 1"
    expected = run(args)
    assert expected.status == 0, expected.stderr
    assert_handles_failed_allocations(run, args, expected, 30)


def test_failed_allocations_in_streamed_png_files(run):
    args = "eval gt.json pred.json --plots out --plot-size 1025x1024 --threads 1"
    assert_handles_failed_allocations(run, args, run(args), 8)


def test_failed_allocations_in_result_tables(run, build_directory):
    run = replace(run, command=build_directory / "tests/robustness/print_tables")
    expected = run([])
    assert expected.status == 0, expected.stderr
    assert_handles_failed_allocations(run, [], expected, 200)


@pytest.mark.parametrize("name", ["png", "intervals", "compare", "errors", "voc"])
def test_failed_allocations_with_several_threads(run, name):
    args = RUNS[name] + " --threads 3"
    fault_indices = range(0, len(run.list_injection_points(args, "allocation")), 23)
    assert find_mismatches(run, args, "allocation", sample_cases(fault_indices, 8), run(args)) == {}


@pytest.mark.parametrize("name", RUNS)
def test_failed_thread_starts_change_nothing(run, name):
    args = RUNS[name] + " --threads 4"
    expected = run(args)
    assert run(args, "threads", 0) == expected
    for fault_index in sample_cases(range(len(run.list_injection_points(args, "thread"))), 1):
        assert run(args, "thread", fault_index) == expected
