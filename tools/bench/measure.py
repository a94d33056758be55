"""Runs jobs interleaved, each in a new process, and measures their time and peak memory."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

WARM_UP_SECONDS = 1.0  # a first run shorter than this only warms the caches
MAX_TOTAL_SECONDS = 10.0  # a job whose runs add up to this is not repeated


@dataclass(frozen=True)
class JobOutput:
    value: float | None = None  # the metric value that jobs must agree on
    seconds: float | None = None  # set by a job that times itself


@dataclass(frozen=True)
class Job:
    name: str
    command: Sequence[str | Path]
    cores: Sequence[int]
    parse_output: Callable[[str], JobOutput] = lambda _: JobOutput()
    expected_statuses: Sequence[int] = (0,)
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: int
    value: float | None


@dataclass
class Result:
    name: str
    samples: list[Sample] = field(default_factory=list)
    failure: str | None = None

    @property
    def seconds(self) -> float | None:
        return None if self.failure else median(sample.seconds for sample in self.samples)

    @property
    def peak_bytes(self) -> float | None:
        return None if self.failure else median(sample.peak_bytes for sample in self.samples)

    @property
    def value(self) -> float | None:
        return None if self.failure else self.samples[0].value


class JobFailed(Exception):
    pass


@contextlib.contextmanager
def pin_to_cores(cores: Sequence[int]) -> Iterator[None]:
    """Children inherit the cores, so no launcher is needed for them."""
    previous_cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, previous_cores)


def kill_process_group(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def run_process(job: Job, directory: Path, timeout: float) -> tuple[int, float]:
    """Returns the exit status and the wall time, and writes stdout, stderr and peak to `directory`."""
    # A child's ru_maxrss starts from the peak of the process that spawned it, and ours may be gigabytes.
    # GNU time is tiny, so what it reports of its own child is the job's.
    command = ["time", "--quiet", "--format=%M", f"--output={directory / 'peak'}", *map(str, job.command)]
    environment = {**os.environ, **job.environment}
    with (
        (directory / "stdout").open("wb") as out,
        (directory / "stderr").open("wb") as err,
        pin_to_cores(job.cores),
    ):
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, env=environment, process_group=0
        )
        # wait(timeout) polls, which would round short times up.
        timer = threading.Timer(timeout, kill_process_group, [process])
        timer.start()
        try:
            return process.wait(), time.perf_counter() - start
        finally:
            timer.cancel()
            kill_process_group(process)


def extract_error_message(stderr: str, status: int) -> str:
    lines = stderr.strip().splitlines() or [f"exit status {status}"]
    errors = [line for line in lines if re.match(r"[\w.: ]*(error|exception):", line, re.IGNORECASE)]
    return (errors or lines)[-1]


def run_once(job: Job, timeout: float) -> Sample:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        status, seconds = run_process(job, directory, timeout)
        if seconds >= timeout:
            raise JobFailed(f"stopped after {timeout:g} s")
        if status not in job.expected_statuses:
            raise JobFailed(
                "failed: " + extract_error_message((directory / "stderr").read_text(errors="replace"), status)
            )
        try:
            output = job.parse_output((directory / "stdout").read_text())
        except (ValueError, LookupError) as error:
            raise JobFailed(f"printed no valid output: {error!r}") from error
        peak_bytes = int((directory / "peak").read_text()) * 1024
    return Sample(seconds if output.seconds is None else output.seconds, peak_bytes, output.value)


def measure_jobs(jobs: Sequence[Job], runs: int, timeout: float) -> list[Result]:
    """Interleaves the jobs, so that a temporary slowdown of the machine affects all of them."""
    results = [Result(job.name) for job in jobs]
    for iteration in range(runs + 1):
        for job, result in zip(jobs, results, strict=True):
            total_seconds = sum(sample.seconds for sample in result.samples)
            if result.failure or len(result.samples) == runs or total_seconds >= MAX_TOTAL_SECONDS:
                continue
            try:
                sample = run_once(job, timeout)
            except JobFailed as failure:
                result.failure = str(failure)
                continue
            if iteration > 0 or sample.seconds >= WARM_UP_SECONDS:
                result.samples.append(sample)
    return results
