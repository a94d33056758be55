"""What every result has: tables, exports, plots, pickling and display in a notebook."""

from __future__ import annotations

import base64
import contextlib
import ctypes
import math
import os
import pathlib
import re
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from boxeval import _library
from boxeval._errors import Error, InputError, Note, UsageError, warn
from boxeval._inputs import Path
from boxeval._library import (
    SEVERITY_INFO,
    Handle,
    call_checked,
    call_interruptibly,
    encode_c_string,
    get_result_function,
    native,
    take_c_string,
)

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from boxeval._table import Table

PLOT_SIZE = (2250, 1500)
NOTEBOOK_PLOT_SIZE = (1200, 800)  # shown at half size, for high-density screens
UNSAFE_KEY_CHARACTERS = re.compile(r"[^\w\- ]")  # MLflow rejects most punctuation


def make_key_names(names: Iterable[Any]) -> list[str]:
    """Users' names as distinct parts of the keys of `to_dict`."""
    keys: dict[str, None] = {}
    for name in names:
        key = UNSAFE_KEY_CHARACTERS.sub("_", str(name)) or "_"
        while key in keys:
            key += "_"
        keys[key] = None
    return list(keys)


def create_handle(
    kind: str, function: Any, *arguments: Any, parent: object = None, cancel_flag: Any = None
) -> Handle:
    """Calls the constructor of a result. `parent` stays alive as long as the result."""
    free = get_result_function(kind, "free")
    return call_interruptibly(lambda: Handle(call_checked(function, *arguments), free, parent), cancel_flag)


def convert_note(note: _library.Note) -> Note:
    is_info = native.boxeval_get_note_severity(note.code) == SEVERITY_INFO
    return Note(
        note.code.decode(),
        note.count,
        note.message.decode(errors="replace"),
        "info" if is_info else "warning",
    )


def read_notes(kind: str, handle: Handle) -> list[Note]:
    note_count = ctypes.c_size_t()
    notes = get_result_function(kind, "notes")(handle, ctypes.byref(note_count))
    return [convert_note(note) for note in notes[: note_count.value]]


class Tables(Mapping[str, "Table"]):
    """A result's tables by name, each built when it is first read."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    def __getitem__(self, name: str) -> Table:
        if name not in self:
            raise KeyError(f"there is no table {name!r}; choose from {', '.join(self)}")
        return self._analysis._get_table(name)

    def __contains__(self, name: object) -> bool:
        return name in self._analysis._table_names

    def __iter__(self) -> Iterator[str]:
        return iter(self._analysis._table_names)

    def __len__(self) -> int:
        return len(self._analysis._table_names)


class TableAttribute:
    """The table with the attribute's name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, analysis: Analysis | None, owner: type) -> Table:
        return self if analysis is None else analysis._get_table(self.name)  # type: ignore[return-value]


class Analysis:
    """A pickle contains the tables and the text exports. For more, its copy computes the result again."""

    _KIND: ClassVar[str]  # in the names of the C functions
    _PICKLED_FORMATS: ClassVar[tuple[int, ...]] = (
        _library.TEXT,
        _library.JSON,
        _library.CSV,
        _library.MARKDOWN,
        _library.LATEX,
    )
    _DISPLAYED_TABLES: ClassVar[tuple[str, ...]]

    def __init__(self, compute: Callable[[], Handle], handle: Handle | None = None) -> None:
        """`compute` has to be picklable. `handle` is its result, if that exists already."""
        self._compute = compute
        self._handle = handle or compute()
        self._texts: dict[int, bytes] = {}
        self._tables: dict[str, Table] = {}

    @cached_property
    def _handle(self) -> Handle:
        """Reached only after unpickling."""
        handle = self._compute()
        if self._render_handle(handle, _library.JSON) != self._texts[_library.JSON]:
            raise InputError("the inputs have changed since this result was pickled; evaluate them again")
        return handle

    def __getstate__(self) -> dict[str, Any]:
        for name in self._table_names:
            self._get_table(name)
        self._texts = {
            output_format: self._get_text(output_format) for output_format in self._PICKLED_FORMATS
        }
        return {key: value for key, value in vars(self).items() if key != "_handle"}

    @property
    def tables(self) -> Mapping[str, Table]:
        return Tables(self)

    def to_dict(self, prefix: str = "") -> dict[str, float]:
        """The defined metrics as a flat dictionary, for MLflow or TensorBoard. `prefix` starts each key."""
        return select_defined(self._list_metrics(), prefix)

    def to_json(self, path: Path | None = None) -> str:
        """What the subcommand's --json writes. Saves it if given a path."""
        return self._export(_library.JSON, path)

    def to_markdown(self, path: Path | None = None) -> str:
        """What the subcommand's --markdown writes. Saves it if given a path."""
        return self._export(_library.MARKDOWN, path)

    def to_latex(self, path: Path | None = None) -> str:
        """What the subcommand's --latex writes. Saves it if given a path."""
        return self._export(_library.LATEX, path)

    def __str__(self) -> str:
        return self._export(_library.TEXT, None)

    def _repr_html_(self) -> str:
        return "".join(
            f"<h4>{title}</h4>{table._repr_html_()}" for title, table in self._list_displayed_tables()
        )

    def _list_displayed_tables(self) -> Iterator[tuple[str, Table]]:
        for name in self._table_names:
            if name.rpartition(".")[2] in self._DISPLAYED_TABLES:
                yield name, self._get_table(name)

    def _list_metrics(self) -> Iterable[tuple[str, Any]]:
        raise NotImplementedError

    def _list_type_tables(self, name: str) -> Iterator[tuple[str, Table]]:
        """The table `name` of each IoU type, after the prefix of that type's metrics."""
        for full_name in self._table_names:
            if full_name.rpartition(".")[2] == name:
                yield full_name[: -len(name)], self._get_table(full_name)

    @cached_property
    def _table_names(self) -> list[str]:
        get_name = get_result_function(self._KIND, "get_table_name")
        return [
            name.decode() for name in takewhile(bool, (get_name(self._handle, index) for index in count()))
        ]

    def _get_table(self, name: str) -> Table:
        from boxeval._table import take_table  # late: see __init__.py

        if name not in self._tables:
            get_table, handle = get_result_function(self._KIND, "get_table"), self._handle
            self._tables[name] = call_interruptibly(
                lambda: take_table(call_checked(get_table, handle, name.encode()))
            )
        return self._tables[name]

    def _read_notes(self) -> list[Note]:
        return read_notes(self._KIND, self._handle)

    def _get_render_arguments(self, output_format: int) -> tuple[Any, ...]:
        return (output_format,)

    def _render_handle(self, handle: Handle, output_format: int) -> bytes:
        render, arguments = (
            get_result_function(self._KIND, "render"),
            self._get_render_arguments(output_format),
        )
        return call_interruptibly(lambda: take_c_string(call_checked(render, handle, *arguments)))

    def _get_text(self, output_format: int) -> bytes:
        return self._texts.get(output_format) or self._render_handle(self._handle, output_format)

    def _export(self, output_format: int, path: Path | None) -> str:
        return save_text(self._get_text(output_format), path)


class CsvExport(Analysis):
    def to_csv(self, path: Path | None = None) -> str:
        """What the subcommand's --csv writes. Saves it if given a path."""
        return self._export(_library.CSV, path)


class PlottedAnalysis(CsvExport):
    _DISPLAYED_PLOTS: ClassVar[tuple[str, ...]] = ("*",)  # patterns of file stems
    _HAS_PLOT_BREAKDOWNS: ClassVar[bool] = False

    def plot(
        self,
        folder: Path,
        *,
        format: Literal["png", "svg", "pdf"] = "png",
        size: tuple[int, int] = (0, 0),
        font_size: float = 0,
        title: str | None = None,
        legend: Literal["outside", "inside"] = "outside",
        theme: Literal["light", "dark"] = "light",
        by: str | Iterable[str] = (),
        labels: Mapping[str, str] | Path | None = None,
    ) -> None:
        """Writes the plots, and their points as CSV. `folder` is created if missing; 0 means the default.

        The keywords are the command's --plot-NAME options. `labels` is a mapping or the path of a file.
        """
        values: list[tuple[str, str | bytes]] = [("format", format), ("legend", legend), ("theme", theme)]
        values += [("by", name) for name in ([by] if isinstance(by, str) else by)]
        if by and not self._HAS_PLOT_BREAKDOWNS:
            raise UsageError("by: only the results of evaluate and compare have those plots")
        if any(size):
            values.append(("size", "x".join(str(side or default) for side, default in zip(size, PLOT_SIZE))))
        if font_size:
            values.append(("font-size", str(font_size)))
        if title is not None:
            values.append(("title", title))
        if isinstance(labels, Mapping):
            values += [("label", f"{key}={text}") for key, text in labels.items()]
        elif labels is not None:
            values.append(("labels", os.fsencode(labels)))
        for note in self._write_plots(folder, values):
            warn(note)

    def _write_plots(self, directory: Path, values: Iterable[tuple[str, str | bytes]]) -> list[Note]:
        settings = Handle(call_checked(native.boxeval_plot_settings_new), native.boxeval_plot_settings_free)
        for name, value in values:
            call_checked(native.boxeval_plot_settings_set, settings, name.encode(), encode_c_string(value))
        plot, handle = get_result_function(self._KIND, "plot"), self._handle
        path = encode_c_string(os.fsencode(directory))
        call_interruptibly(
            lambda: call_checked(plot, handle, path, native.boxeval_plot_settings_get_options(settings))
        )
        warning = native.boxeval_plot_settings_get_warning(settings)
        return [convert_note(warning.contents)] if warning else []

    def _repr_html_(self) -> str:
        images: list[str] = []
        # An unpickled result whose inputs are gone still has its tables.
        with contextlib.suppress(Error), tempfile.TemporaryDirectory() as directory:
            self.plot(directory, size=NOTEBOOK_PLOT_SIZE, font_size=13)
            images.extend(
                f'<img alt="{path.stem}" width="{NOTEBOOK_PLOT_SIZE[0] // 2}" '
                f'src="data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}">'
                for pattern in self._DISPLAYED_PLOTS
                for path in sorted(pathlib.Path(directory).glob(f"{pattern}.png"))
            )
        return super()._repr_html_() + "".join(images)


def save_text(text: bytes, path: Path | None) -> str:
    if path is not None:
        call_checked(native.boxeval_write_file, encode_c_string(os.fsencode(path)), text, len(text))
    return text.decode()


def select_defined(metrics: Iterable[tuple[str, Any]], prefix: str) -> dict[str, float]:
    return {
        prefix + key: float(value)
        for key, value in metrics
        if isinstance(value, (int, float)) and math.isfinite(value)
    }


def warn_about(notes: Iterable[Note], is_quiet: bool, suppressed_codes: Collection[str] = ()) -> None:
    for note in notes:
        if note.code not in suppressed_codes and not (is_quiet and note.severity == "info"):
            warn(note)


def make_confusion_matrix(
    true_indices: Any, predicted_indices: Any, counts: Any, size: int
) -> NDArray[np.int64]:
    import numpy as np  # late: see __init__.py

    matrix = np.zeros((size, size), np.int64)
    matrix[true_indices, predicted_indices] = counts
    return matrix
