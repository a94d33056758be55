"""What every case needs: the options, the inputs, and jobs for boxeval and for the peers."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import getitem
from pathlib import Path

from bench.inputs.cache import Cache
from bench.inputs.pair import Pair
from bench.measure import Job, JobOutput, Result, measure_jobs
from bench.tables import CaseResult

TOOLS = Path(__file__).resolve().parent.parent
COCO_MAX_DETS = ("--max-dets", "100")  # the peers apply this limit even on dense images
MAP_PATH = ("metrics", "mAP")
PRECISE_RUN_MULTIPLIER = 5

Argument = str | Path


def parse_worker_output(output: str) -> JobOutput:
    return JobOutput(**json.loads(output.splitlines()[-1]))


@dataclass(frozen=True)
class Session:
    executable: Path
    python_package: Path | None
    cache: Cache
    temp_directory: Path
    user_pair: Pair | None
    shape: str
    cores: Sequence[int]
    peers: Sequence[str]
    peer_resamples: int
    runs: int
    timeout: float

    @property
    def pair(self) -> Pair:
        return self.user_pair or self.cache.get_workload(self.shape)

    def limit_to_one_core(self) -> "Session":
        return replace(self, cores=self.cores[:1])

    def make_command_job(self, name: str, *arguments: Argument, metric_path: Sequence[str | int] = ()) -> Job:
        """A job that runs boxeval. `metric_path` is the path to a value in its JSON output."""

        def parse_output(output: str) -> JobOutput:
            return JobOutput(reduce(getitem, metric_path, json.loads(output)) if metric_path else None)

        return Job(name, [self.executable, *arguments, "--json", "-"], self.cores, parse_output)

    def make_eval_job(self, name: str, pair: Pair, *options: Argument) -> Job:
        return self.make_command_job(
            name, "eval", *pair.paths, *COCO_MAX_DETS, *options, metric_path=MAP_PATH
        )

    def make_worker_job(self, name: str, task: str, *arguments: Argument) -> Job:
        """A job that runs `task`, which is MODULE.FUNCTION in bench.workers."""
        command = [sys.executable, "-P", "-m", "bench.workers", task, *arguments]
        return Job(name, command, self.cores, parse_worker_output, environment={"PYTHONPATH": str(TOOLS)})

    def make_peer_jobs(
        self, task: str, *arguments: Argument, supported_peers: Sequence[str] | None = None
    ) -> list[Job]:
        selected = [peer for peer in self.peers if supported_peers is None or peer in supported_peers]
        return [self.make_worker_job(peer, task, peer, *arguments) for peer in selected]

    def make_read_job(self, pair: Pair) -> Job:
        return self.make_worker_job("floor: reading the bytes", "io_baseline.read_files", *pair.paths)

    def measure(self, *jobs: Job) -> list[Result]:
        return measure_jobs(jobs, self.runs, self.timeout)

    def measure_precisely(self, *jobs: Job) -> list[Result]:
        """More runs, for boxeval against itself, where runs are short and differences small."""
        return measure_jobs(jobs, self.runs * PRECISE_RUN_MULTIPLIER, self.timeout)


Case = Callable[[Session], CaseResult]
