"""The package's exceptions and warnings."""

from __future__ import annotations

import sys
import warnings
from dataclasses import dataclass


class Error(Exception):
    """The base of the errors below."""


class UsageError(Error, ValueError):
    """An option or an argument is wrong."""


class InputError(Error, ValueError):
    """The data is malformed, or inconsistent."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class UnsupportedError(Error, NotImplementedError):
    """A feature of pycocotools that boxeval does not support."""


@dataclass(frozen=True)
class Note:
    """A finding about data that could be evaluated. The code is stable; the wording is not."""

    code: str
    count: int
    message: str
    severity: str = "warning"  # or "info", for a note that only reports how the input was interpreted


class NoteWarning(UserWarning):
    """A note, as "[code] message"."""


def warn(note: Note) -> None:
    """Warns at the line that called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(f"[{note.code}] {note.message}", NoteWarning, stacklevel=level)
