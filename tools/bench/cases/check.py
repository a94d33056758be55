"""check against eval."""

import subprocess

from bench.inputs.pair import Pair
from bench.measure import Job
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_at_most, compute_ratio


def make_check_job(session: Session, name: str, pair: Pair) -> Job:
    """A gate against the pair's own report. The job fails if that baseline cannot be written."""
    baseline = session.temp_directory / f"baseline for {name}.json"
    baseline.write_bytes(
        subprocess.run(session.make_eval_job(name, pair).command, capture_output=True).stdout
    )
    rules = ("--max-drop", "0.005", "--class-max-drop", "0.03")
    return session.make_command_job(name, "check", *pair.paths, "--baseline", baseline, *rules)


def run_check(session: Session) -> CaseResult:
    pair = session.pair
    eval_result, check_result = session.measure_precisely(
        session.make_eval_job("eval", pair), make_check_job(session, "check", pair)
    )
    target = check_at_most(
        "time of check over eval, with 5% for noise",
        compute_ratio(check_result.seconds, eval_result.seconds),
        1.05,
    )
    return CaseResult(f"a gate with a baseline ({pair})", [eval_result, check_result], [target])


CASES: dict[str, Case] = {"check": run_check}
