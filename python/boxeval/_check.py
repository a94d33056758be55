"""The result of `Result.check`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

from boxeval import _library
from boxeval._analysis import Analysis, TableAttribute, create_handle, warn_about
from boxeval._inputs import Path
from boxeval._library import Handle, call_checked, encode_c_string, native
from boxeval._options import serialize_value

if TYPE_CHECKING:
    from boxeval._result import Result

RULE_NAMES = {
    info.contents.name.decode().replace("-", "_"): info.contents.name
    for info in takewhile(bool, map(native.boxeval_get_gate_option, count()))
    if not info.contents.name.startswith(
        b"baseline-"
    )  # a Result takes the place of the baseline's predictions
}


def serialize_rules(rules: Mapping[str, Any]) -> list[tuple[bytes, bytes]]:
    """A list or dictionary repeats its option. Files of rules come first, so that keywords override them."""
    settings = []
    for keyword, value in sorted(rules.items(), key=lambda item: item[0] != "rules"):
        if keyword not in RULE_NAMES:
            raise TypeError(f"check has no option {keyword!r}; choose from {', '.join(RULE_NAMES)}")
        if isinstance(value, Mapping):
            value = [{name: limit} for name, limit in value.items()]
        for entry in value if isinstance(value, (list, tuple, set)) else [value]:
            if entry is not None:
                settings.append((RULE_NAMES[keyword], encode_c_string(serialize_value(keyword, entry))))
    return settings


def run_check(result: Analysis, baseline: Analysis | None, settings: Iterable[tuple[bytes, bytes]]) -> Handle:
    gate = Handle(call_checked(native.boxeval_gate_new), native.boxeval_gate_free)
    for setting in settings:
        call_checked(native.boxeval_gate_set, gate, *setting)
    arguments = gate, result._handle, baseline and baseline._handle
    return create_handle("check", native.boxeval_check_evaluation, *arguments, parent=arguments)


class Check(Analysis):
    """The outcome of each rule. It is true if all of them passed."""

    _KIND = "check"
    _PICKLED_FORMATS = (_library.TEXT, _library.JSON, _library.MARKDOWN, _library.LATEX, _library.JUNIT)
    _DISPLAYED_TABLES = ("results",)

    results = TableAttribute()

    def __init__(self, result: Result, baseline: Path | Result | None, rules: Mapping[str, Any]) -> None:
        baseline_result = baseline if isinstance(baseline, Analysis) else None
        settings = serialize_rules({**rules, "baseline": None if baseline_result else baseline})
        super().__init__(partial(run_check, result, baseline_result, settings))
        self.passed: bool = native.boxeval_check_passed(self._handle)
        self.notes = self._read_notes()
        warn_about((note for note in self.notes if note not in result.notes), result._is_quiet)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<boxeval.Check passed={self.passed}>"

    def to_junit(self, path: Path | None = None) -> str:
        """The results as JUnit XML. Saves them if given a path."""
        return self._export(_library.JUNIT, path)

    def _list_metrics(self) -> Iterable[tuple[str, Any]]:
        yield "passed", self.passed
        for prefix, metrics in self._list_type_tables("metrics"):
            yield from ((prefix + row["name"], row["value"]) for row in metrics.to_records())
