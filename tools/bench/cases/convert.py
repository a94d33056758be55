"""convert against globox, from COCO labels. Only times are compared: the tests check the values."""

from functools import partial

from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_speedup


def run_convert(target: str, session: Session) -> CaseResult:
    labels = session.pair.paths[0]
    results = session.measure(
        session.make_worker_job("boxeval", "convert.run_boxeval", session.executable, labels, target),
        session.make_worker_job("globox", "convert.run_globox", labels, target),
    )
    return CaseResult(
        f"labels to {target} ({session.pair})", results, [check_speedup(results[0], results[1:], 20)]
    )


CASES: dict[str, Case] = {
    f"convert/{name}": partial(run_convert, name) for name in ("coco", "yolo", "voc", "csv")
}
