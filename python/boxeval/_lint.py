"""Checking data."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from boxeval._analysis import CsvExport, TableAttribute, create_handle
from boxeval._arguments import convert_inputs
from boxeval._errors import UsageError
from boxeval._inputs import Input
from boxeval._library import Handle, encode_c_string, native
from boxeval._options import make_options, serialize_options


def run_lint(
    inputs: Sequence[Input | None], allowed_codes: Iterable[bytes], keywords: Mapping[str, Any]
) -> Handle:
    options = make_options(keywords)
    arguments = [None if source is None else ctypes.byref(source.to_native()) for source in inputs]
    handle = create_handle(
        "lint",
        native.boxeval_lint_shape_inputs,
        *arguments,
        options,
        parent=(inputs, options),
        cancel_flag=options.cancel_flag,
    )
    for code in allowed_codes:
        native.boxeval_lint_allow(handle, code)
    return handle


class Lint(CsvExport):
    """Everything that is wrong with the data, and its counts. It is true if `passed` is."""

    _KIND = "lint"
    _DISPLAYED_TABLES = ("findings", "examples", "classes")

    findings = TableAttribute()
    examples = TableAttribute()
    splits = TableAttribute()
    classes = TableAttribute()

    def __init__(
        self,
        inputs: Sequence[Input | None],
        is_strict: bool,
        allowed_codes: Sequence[bytes],
        options: Mapping[str, Any],
    ) -> None:
        super().__init__(partial(run_lint, inputs, allowed_codes, options))
        severities = set(self.findings["severity"])
        self.passed = "error" not in severities and not (is_strict and "warning" in severities)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<boxeval.Lint passed={self.passed} findings={self.findings.row_count}>"

    def _list_metrics(self) -> Iterable[tuple[str, Any]]:
        yield "passed", self.passed
        yield from ((f"{row['severity']}/{row['code']}", row["count"]) for row in self.findings.to_records())


def lint(
    gt: Any, pred: Any = None, *, strict: bool = False, allow: str | Iterable[str] = (), **options: Any
) -> Lint:
    """Checks ground truth, alone or with predictions, as `boxeval lint` does."""
    allowed_codes = [encode_c_string(code) for code in ([allow] if isinstance(allow, str) else allow)]
    for code in allowed_codes:
        if not native.boxeval_is_lint_code(code):
            raise UsageError(f"allow: lint has no code {code.decode()!r}; copy it from a finding")
    ground_truth, predictions, options = convert_inputs(gt, pred, options)
    return Lint((ground_truth, predictions), strict, allowed_codes, serialize_options(options))
