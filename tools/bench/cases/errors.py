"""errors against the peers' TIDE. Only times are compared: the tests compare the values with tidecv."""

from bench.session import COCO_MAX_DETS, Case, Session
from bench.tables import CaseResult
from bench.targets import check_at_most, check_speedup, compute_ratio
from bench.workers.peers import TIDE_PEERS


def run_errors(session: Session) -> CaseResult:
    pair = session.pair
    results = session.measure(
        session.make_command_job("boxeval", "errors", *pair.paths, *COCO_MAX_DETS),
        *session.make_peer_jobs("peers.compute_tide", *pair.paths, supported_peers=TIDE_PEERS),
    )
    return CaseResult(f"files to TIDE errors ({pair})", results, [check_speedup(results[0], results[1:], 5)])


def run_errors_csv(session: Session) -> CaseResult:
    session, pair, csv_path = session.limit_to_one_core(), session.pair, session.temp_directory / "boxes.csv"
    plain, analysis, export = session.measure(
        session.make_eval_job("eval", pair),
        session.make_command_job("errors", "errors", *pair.paths, *COCO_MAX_DETS),
        session.make_command_job("errors --csv", "errors", *pair.paths, *COCO_MAX_DETS, "--csv", csv_path),
    )
    target = check_at_most("time over eval's", compute_ratio(export.seconds, plain.seconds), 3)
    return CaseResult(f"every box as CSV, on one core ({pair})", [plain, analysis, export], [target])


CASES: dict[str, Case] = {"errors": run_errors, "errors-csv": run_errors_csv}
