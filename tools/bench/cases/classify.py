"""classify against pandas with scikit-learn."""

from bench.inputs.scores import get_scores_file
from bench.measure import Job
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_agreement, check_speedup


def get_row_count(session: Session) -> int:
    return 100_000 if session.shape == "small" else 10_000_000


def make_classify_job(session: Session, name: str, row_count: int) -> Job:
    return session.make_command_job(
        name, "classify", get_scores_file(session.cache, row_count), metric_path=("metrics", "roc_auc")
    )


def run_classify(session: Session) -> CaseResult:
    row_count = get_row_count(session)
    peer = session.make_worker_job(
        "pandas with scikit-learn", "classifier.evaluate", get_scores_file(session.cache, row_count)
    )
    ours, theirs = session.measure(make_classify_job(session, "boxeval", row_count), peer)
    targets = [check_agreement("ROC AUC", ours, [theirs]), check_speedup(ours, [theirs], 5)]
    return CaseResult(f"{row_count:,} scored rows", [ours, theirs], targets, "ROC AUC")


CASES: dict[str, Case] = {"classify": run_classify}
