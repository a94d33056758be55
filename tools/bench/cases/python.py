"""The Python package: against the command from paths, and against the peers from arrays."""

import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from bench.inputs.derived import ARRAYS, write_arrays
from bench.measure import Job
from bench.session import TOOLS, Argument, Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_at_most, check_speedup, compute_ratio
from bench.workers.package import BATCH_IMAGES


@cache
def build_package(directory: Path) -> Path:
    """Installs this checkout outside the peers' environment. If pip fails, so do the jobs."""
    print("Building the Python package", file=sys.stderr)
    install = ["pip", "install", "--quiet", "--no-deps", "--target", str(directory), str(TOOLS.parent)]
    subprocess.run([sys.executable, "-m", *install], stdout=sys.stderr)
    return directory


def make_package_job(session: Session, name: str, task: str, *arguments: Argument) -> Job:
    package = session.python_package or build_package(session.temp_directory / "python")
    job = session.make_worker_job(name, f"package.{task}", *arguments)
    return replace(job, environment={"PYTHONPATH": f"{TOOLS}{os.pathsep}{package}"})


def get_arrays_file(session: Session) -> Path:
    return session.cache.get_derived_directory(session.pair, write_arrays) / ARRAYS


def run_paths(session: Session) -> CaseResult:
    pair = session.pair
    command, python = session.measure_precisely(
        session.make_eval_job("the command", pair),
        make_package_job(session, "boxeval.evaluate", "evaluate_paths", *pair.paths),
    )
    targets = [
        check_agreement("mAP", python, [command], 0),
        check_at_most("time of Python over the command", compute_ratio(python.seconds, command.seconds), 1.1),
    ]
    return CaseResult(f"files to mAP ({pair})", [command, python], targets)


def run_arrays(session: Session) -> CaseResult:
    path = get_arrays_file(session)
    results = session.measure(
        make_package_job(session, "boxeval.Evaluator", "evaluate_arrays", path),
        *session.make_peer_jobs("peer_arrays.evaluate", path),
    )
    ours, *peers = results
    targets = [check_agreement("mAP", ours, peers), check_speedup(ours, peers, 3)]
    return CaseResult(f"arrays in memory to mAP ({session.pair.name})", results, targets)


def run_lists(session: Session) -> CaseResult:
    """On one core, where the elapsed time is the CPU time."""
    session = session.limit_to_one_core()
    command, python = session.measure(
        session.make_eval_job("the command", session.pair),
        make_package_job(session, "boxeval.Evaluator", "evaluate_lists", get_arrays_file(session)),
    )
    targets = [
        check_agreement("mAP", python, [command]),
        check_at_most("time of Python over the command", compute_ratio(python.seconds, command.seconds), 5),
    ]
    return CaseResult(f"Python lists to mAP, on one core ({session.pair.name})", [command, python], targets)


def run_update(session: Session) -> CaseResult:
    (call,) = session.measure(
        make_package_job(session, "Evaluator.update", "time_update", get_arrays_file(session))
    )
    target = check_at_most("time of the median call", call.seconds and call.seconds * 1000, 0.2, " ms")
    return CaseResult(f"a batch of {BATCH_IMAGES} images ({session.pair.name})", [call], [target])


CASES: dict[str, Case] = {
    "python/paths": run_paths,
    "python/arrays": run_arrays,
    "python/lists": run_lists,
    "python/update": run_update,
}
