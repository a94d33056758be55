"""eval on one core: against the peers, and against itself on two."""

from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_at_least, check_speedup, compute_ratio


def run_one_core(session: Session) -> CaseResult:
    single_core, pair = session.limit_to_one_core(), session.pair
    results = single_core.measure(
        single_core.make_eval_job("boxeval", pair), *single_core.make_peer_jobs("peers.evaluate", *pair.paths)
    )
    ours, *peers = results
    targets = [check_agreement("mAP", ours, peers), check_speedup(ours, peers, 3)]
    return CaseResult(f"all evaluators on one core ({pair})", results, targets)


def run_two_cores(session: Session) -> CaseResult:
    pair = session.pair
    two, one = session.measure_precisely(
        session.make_eval_job("two cores", pair), session.limit_to_one_core().make_eval_job("one core", pair)
    )
    speedup = check_at_least("time on one core over two", compute_ratio(one.seconds, two.seconds), 1.7)
    return CaseResult(
        f"speedup from a second core ({pair})", [two, one], [check_agreement("mAP", two, [one], 0), speedup]
    )


CASES: dict[str, Case] = {"cores/one": run_one_core, "cores/two": run_two_cores}
