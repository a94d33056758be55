"""The cost of plots and of the HTML report."""

from functools import partial

from bench.inputs.pair import GROUND_TRUTH, PREDICTIONS, Pair
from bench.inputs.photos import IMAGE_DIRECTORY, write_photos
from bench.session import Case, Session
from bench.tables import CaseResult
from bench.targets import check_at_most, check_speedup, compute_ratio


def run_plots(session: Session) -> CaseResult:
    pair, directory = session.pair, session.temp_directory / "plots"
    plain, with_plots, *peers = session.measure(
        session.make_eval_job("eval", pair),
        session.make_eval_job("eval --plots", pair, "--plots", directory),
        *session.make_peer_jobs("peers.evaluate", *pair.paths, supported_peers=["ultrafast-pycocotools"]),
    )
    title = f"{len(list(directory.glob('*.png')))} PNGs and their CSV, against a peer without plots ({pair})"
    return CaseResult(title, [plain, with_plots, *peers], [check_speedup(with_plots, peers, 5)])


def run_html(session: Session) -> CaseResult:
    pair, report_path = session.pair, session.temp_directory / "report.html"
    plain, report = session.measure(
        session.make_eval_job("eval", pair), session.make_eval_job("eval --html", pair, "--html", report_path)
    )
    size = None if report.failure else report_path.stat().st_size / 1e6
    targets = [
        check_at_most("time of the whole run", report.seconds, 0.5, " s"),
        check_at_most("size", size, 5, " MB"),
    ]
    return CaseResult(f"the report without thumbnails ({pair})", [plain, report], targets)


def run_html_with_images(session: Session) -> CaseResult:
    image_count = 2_000 if session.shape == "small" else 100_000
    directory = session.cache.get_directory(f"photos-{image_count}", partial(write_photos, image_count))
    pair = Pair(f"{image_count:,} images", directory / GROUND_TRUTH, directory / PREDICTIONS)
    options = ("--html", session.temp_directory / "report.html", "--image-dir", directory / IMAGE_DIRECTORY)
    session = session.limit_to_one_core()
    plain, report = session.measure(
        session.make_eval_job("eval", pair), session.make_eval_job("eval --html --image-dir", pair, *options)
    )
    target = check_at_most("time over eval's", compute_ratio(report.seconds, plain.seconds), 3)
    return CaseResult(f"the report with thumbnails, on one core ({pair})", [plain, report], [target])


CASES: dict[str, Case] = {"plots": run_plots, "html": run_html, "html-images": run_html_with_images}
