"""The benchmark's measurement and target checks, on stub jobs."""

import os
import sys
from dataclasses import replace

import pytest

from bench import measure, tables, targets
from bench.measure import Job, JobOutput, Result, Sample, measure_jobs
from bench.session import parse_worker_output

pytestmark = pytest.mark.no_sanitizer

MIB = 2**20
CORES = sorted(os.sched_getaffinity(0))


def make_shell_job(script, name="job", **options):
    return Job(name, ["sh", "-c", script], CORES, **options)


def run_job(job, timeout=60):
    return measure_jobs([job], 1, timeout)[0]


def make_result(name, seconds=1.0, peak=MIB, value=0.5):
    return Result(name, [Sample(seconds, peak, value)])


def test_peak_memory_excludes_the_parent_process():
    parent_buffer = b"x" * (128 * MIB)
    allocating_job = Job("hungry", [sys.executable, "-S", "-c", f"b'x' * {64 * MIB}"], CORES)
    assert run_job(make_shell_job("true")).peak_bytes < 16 * MIB
    assert 64 * MIB < run_job(allocating_job).peak_bytes < len(parent_buffer)


def test_a_job_gets_its_cores_and_the_caller_keeps_its_own():
    job = Job("count", ["env", "-i", "nproc"], CORES[:1], lambda output: JobOutput(float(output)))
    assert run_job(job).value == 1
    assert sorted(os.sched_getaffinity(0)) == CORES


def test_the_whole_process_is_timed_unless_the_job_reports_its_own_time():
    job = make_shell_job("""sleep 0.02; echo chatter; echo '{"seconds": 0.001, "value": 0.25}'""")
    assert run_job(job).seconds >= 0.02
    self_timed = run_job(replace(job, parse_output=parse_worker_output))
    assert (self_timed.seconds, self_timed.value) == (0.001, 0.25)


def test_jobs_are_interleaved_and_only_a_short_first_run_is_dropped(tmp_path):
    def make_timed_job(name, *seconds):
        times = iter(seconds)
        script = f"printf {name} >>'{tmp_path}/order'"
        return make_shell_job(script, name, parse_output=lambda _: JobOutput(seconds=next(times)))

    jobs = [
        make_timed_job("a", 0.9, 0.1, 0.8, 0.3),
        make_timed_job("b", 2, 4, 1),
        make_timed_job("c", measure.MAX_TOTAL_SECONDS),
    ]
    results = measure_jobs(jobs, 3, 60)
    assert (tmp_path / "order").read_text() == "abc" + "ab" + "ab" + "a"
    assert [r.seconds for r in results] == [0.3, 2, measure.MAX_TOTAL_SECONDS]


@pytest.mark.parametrize(
    ("job", "failure"),
    [
        (make_shell_job("echo 'ValueError: no' >&2; echo hint >&2; exit 1"), "failed: ValueError: no"),
        (make_shell_job("exit 3"), "failed: exit status 3"),
        (make_shell_job("kill -KILL $$"), "failed: exit status 137"),
        (make_shell_job("true", parse_output=parse_worker_output), "printed no valid output"),
    ],
)
def test_a_failed_job_has_a_reason_and_no_metrics(job, failure):
    failed = run_job(job)
    assert failed.failure.startswith(failure)
    assert (failed.seconds, failed.peak_bytes, failed.value) == (None, None, None)


def test_a_job_past_the_timeout_is_stopped():
    assert run_job(make_shell_job("sleep 1000"), timeout=0.05).failure == "stopped after 0.05 s"


def test_targets_are_compared_with_the_best_peer_that_finished():
    candidate = make_result("ours", seconds=1, peak=10)
    peers = [make_result("fast", 4, 90), make_result("lean", 9, 30), Result("broken", failure="failed")]
    speed, memory = (
        targets.check_speedup(candidate, peers, 5),
        targets.check_memory_ratio(candidate, peers, 3),
    )
    assert (speed.measured, speed.status) == ("4.00x", targets.MISSED)
    assert (memory.measured, memory.status) == ("3.00x", targets.MET)
    assert targets.check_speedup(candidate, peers[2:], 5).status == targets.NO_PEER


def test_a_target_is_never_met_by_accident():
    broken, peer = Result("ours", failure="failed"), make_result("peer")
    missed = [
        targets.check_speedup(broken, [peer], 5),
        targets.check_speedup(broken, [], 5),
        targets.check_at_most("time", None, 1),
        targets.check_agreement("mAP", broken, [peer]),
        targets.check_agreement("mAP", make_result("ours", value=0.5 + 1e-9), [peer]),
        targets.check_agreement("mAP", peer, [make_result("other", value=float("nan"))]),
    ]
    assert {target.status for target in missed} == {targets.MISSED}
    assert targets.check_agreement("mAP", make_result("ours"), [peer, broken]).status == targets.MET


def test_the_table_shows_ratios_failures_and_verdicts():
    results = [
        make_result("ours", 0.05, 10 * MIB),
        make_result("peer", 2, 35 * MIB),
        Result("slow", failure="stopped"),
    ]
    case_result = tables.CaseResult("title", results, [targets.check_speedup(results[0], results[1:], 5)])
    assert tables.format_section("eval", case_result).splitlines()[2:] == [
        "|      | Time      | Ratio  | Peak memory | Ratio | mAP            | Runs |",
        "| ---- | --------- | ------ | ----------- | ----- | -------------- | ---- |",
        "| ours | 50 ms     | 1.00x  | 10.0 MiB    | 1.00x | 0.500000000000 | 1    |",
        "| peer | 2.00 s    | 40.00x | 35.0 MiB    | 3.50x | 0.500000000000 | 1    |",
        "| slow | no result |        |             |       |                |      |",
        "",
        "- slow stopped",
        "- fastest peer's time over ours: at least 5x. Got: 40.00x. **met**",
    ]
