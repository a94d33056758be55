"""20,000 rare classes against the same boxes in the workload's classes, on one core."""

from bench.inputs.forms import RARE_CLASSES, write_rare_classes
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_at_most, compute_ratio

MAX_MEBIBYTES = 200


def run_classes(session: Session) -> CaseResult:
    session = session.limit_to_one_core()
    pair = session.cache.get_derived(session.pair, write_rare_classes)
    plain, *results = session.measure(
        session.make_eval_job("eval, the workload's classes", session.pair),
        session.make_eval_job("eval", pair),
        session.make_eval_job("eval --html", pair, "--html", session.temp_directory / "report.html"),
        session.make_eval_job("eval --intervals", pair, "--intervals"),
    )
    targets = [
        check_at_most(
            f"time of {result.name} over the workload's", compute_ratio(result.seconds, plain.seconds), limit
        )
        for result, limit in zip(results, (2, 4, 15), strict=True)
    ]
    targets += [
        check_at_most(
            f"memory of {result.name}", compute_ratio(result.peak_bytes, 2**20), MAX_MEBIBYTES, " MiB"
        )
        for result in results[:2]
    ]
    return CaseResult(f"{RARE_CLASSES:,} classes, on one core ({pair})", [plain, *results], targets)


CASES: dict[str, Case] = {"classes": run_classes}
