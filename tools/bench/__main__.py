"""Time boxeval and its peers, print Markdown tables, and report which targets are met."""

import argparse
import os
import platform
import re
import sys
import tempfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from bench import tables
from bench.cases import collect_cases
from bench.cases.compare import RESAMPLES
from bench.cases.iou_types import IOU_TYPES
from bench.inputs.cache import Cache
from bench.inputs.pair import Pair
from bench.inputs.workload import SHAPES
from bench.session import TOOLS, Case, Session
from bench.targets import MISSED
from bench.workers.peers import FAST_PEERS, PEERS

BUILD = Path(os.environ.get("BOXEVAL_BUILD", TOOLS.parent / "build"))


def parse_positive_int(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_existing_path(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).resolve()


def parse_peer_list(text: str) -> list[str]:
    peers = list(PEERS) if text == "all" else [] if text == "none" else text.split(",")
    if not set(peers) <= set(PEERS):
        raise argparse.ArgumentTypeError(f"choose all, none, or some of {','.join(PEERS)}")
    return peers


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/bench/run", description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="a case such as eval/coco or a family such as eval (all)")
    add("--list", action="store_true", help="print the names of the cases")
    add_input = parser.add_mutually_exclusive_group().add_argument
    add_input(
        "--pair", nargs=2, type=parse_existing_path, metavar=("GT", "PRED"), help="your own COCO JSON files"
    )
    add_input("--shape", choices=SHAPES, default="coco", help="the workload of cases that name none (coco)")
    add("--seed", type=parse_positive_int, default=1, help="of everything generated (1)")
    add("--runs", type=parse_positive_int, default=3, help="timed runs of each job (3)")
    add("--timeout", type=parse_positive_int, default=180, metavar="SECONDS", help="for one run (180)")
    add(
        "--peers",
        type=parse_peer_list,
        default=FAST_PEERS,
        help=f"all, none or a list ({','.join(FAST_PEERS)})",
    )
    add(
        "--peer-resamples",
        type=parse_positive_int,
        default=RESAMPLES,
        metavar="N",
        help=f"estimate the peer's time in compare from N resamples, not {RESAMPLES}",
    )
    add(
        "--boxeval",
        type=parse_existing_path,
        default=BUILD / "tools/cli/boxeval",
        metavar="FILE",
        help="another build",
    )
    add(
        "--python-package",
        type=parse_existing_path,
        metavar="DIR",
        help="contains a built boxeval package (build one)",
    )
    add("--cache", type=Path, default=BUILD / "bench-cache", metavar="DIR", help="for generated files")
    return parser


def select_cases(
    parser: argparse.ArgumentParser, cases: dict[str, Case], names: list[str]
) -> dict[str, Case]:
    selected = {}
    for name in names:
        matches = {key: case for key, case in cases.items() if name in (key, key.split("/")[0])}
        if not matches:
            parser.error(f"no case is called {name}; --list prints their names")
        selected.update(matches)
    return selected or cases


def format_versions(parser: argparse.ArgumentParser, packages: Iterable[str]) -> str:
    try:
        return ", ".join(f"{package} {metadata.version(package)}" for package in packages)
    except metadata.PackageNotFoundError as error:
        parser.error(f"{error.name} is not installed; see tools/bench/requirements.txt")


def format_heading(session: Session, packages: str) -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    processor = model[1] if model else platform.machine()
    return (
        f"# Benchmark\n\n{len(session.cores)} cores of {processor}; seed {session.cache.seed}.\n"
        f"Python {platform.python_version()}, {packages}.\n"
        "Times and memory are medians; ratios are to the first row.\n"
    )


def run_cases(session: Session, cases: dict[str, Case]) -> int:
    case_results = {}
    for number, (name, case) in enumerate(cases.items(), 1):
        print(f"[{number}/{len(cases)}] {name}", file=sys.stderr)
        case_results[name] = case(session)
        print(tables.format_section(name, case_results[name]), flush=True)
    if len(case_results) > 1:
        print(tables.format_summary(case_results), end="")
    return any(
        target.status == MISSED for case_result in case_results.values() for target in case_result.targets
    )


def main() -> int:
    parser = make_parser()
    options = parser.parse_intermixed_args()
    cases = select_cases(parser, collect_cases(has_user_pair=bool(options.pair)), options.cases)
    if options.pair and not options.cases:  # the user's files may lack these shapes
        cases = {name: case for name, case in cases.items() if name not in IOU_TYPES}
    if options.list:
        print(*cases, sep="\n")
        return 0
    with tempfile.TemporaryDirectory() as temp_directory:
        session = Session(
            executable=options.boxeval,
            python_package=options.python_package,
            cache=Cache(options.cache, options.seed),
            temp_directory=Path(temp_directory),
            user_pair=options.pair and Pair(options.pair[1].name, *options.pair),
            shape=options.shape,
            cores=sorted(os.sched_getaffinity(0))[:2],
            peers=options.peers,
            peer_resamples=options.peer_resamples,
            runs=options.runs,
            timeout=options.timeout,
        )
        print(
            format_heading(
                session,
                format_versions(
                    parser, dict.fromkeys([*options.peers, "pycocotools", "numpy", "pandas", "scikit-learn"])
                ),
            )
        )
        return run_cases(session, cases)


if __name__ == "__main__":
    sys.exit(main())
