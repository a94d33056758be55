"""The results as Markdown."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bench.measure import Result
from bench.targets import Target, compute_ratio


@dataclass(frozen=True)
class CaseResult:
    title: str
    results: Sequence[Result]  # ratios are to the first
    targets: Sequence[Target]
    metric_name: str = "mAP"


def format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "".join("| " + " | ".join(map(str.ljust, row, widths)) + " |\n" for row in cells)


def format_duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def format_ratio(factor: float | None) -> str:
    return "" if factor is None else f"{factor:.2f}x"


def format_result_row(result: Result, reference: Result) -> list[str]:
    seconds, peak = result.seconds, result.peak_bytes
    if seconds is None or peak is None:
        return [result.name, "no result", "", "", "", "", ""]
    return [
        result.name,
        format_duration(seconds),
        format_ratio(compute_ratio(seconds, reference.seconds)),
        f"{peak / 2**20:,.1f} MiB",
        format_ratio(compute_ratio(peak, reference.peak_bytes)),
        "" if result.value is None else f"{result.value:.12f}",
        str(len(result.samples)),
    ]


def format_section(name: str, case_result: CaseResult) -> str:
    header = ["", "Time", "Ratio", "Peak memory", "Ratio", case_result.metric_name, "Runs"]
    rows = [format_result_row(result, case_result.results[0]) for result in case_result.results]
    failures = [textwrap.shorten(f"{r.name} {r.failure}", 200) for r in case_result.results if r.failure]
    target_lines = [
        f"{target.description}. Got: {target.measured}. **{target.status}**" for target in case_result.targets
    ]
    notes = "".join(f"- {line}\n" for line in failures + target_lines)
    return f"## {name}: {case_result.title}\n\n{format_table(header, rows)}\n{notes}"


def format_summary(case_results: Mapping[str, CaseResult]) -> str:
    rows = [
        [name, t.description, t.measured, t.status]
        for name, case in case_results.items()
        for t in case.targets
    ]
    return "## Targets\n\n" + format_table(["Case", "Target", "Measured", "Verdict"], rows)
