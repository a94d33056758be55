"""Keyword arguments as the library's options."""

from __future__ import annotations

import csv
import ctypes
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from itertools import count, takewhile
from typing import Any

from boxeval._errors import UsageError
from boxeval._library import Handle, call_checked, encode_c_string, native

OPTION_NAMES = {
    info.contents.name.decode().replace("-", "_"): info.contents.name
    for info in takewhile(bool, map(native.boxeval_option_at, count()))
}
GROUP_OPTIONS = ("slice", "group_by")


def serialize_value(keyword: str, value: Any, separator: str = ",") -> str:
    """A value in command-line syntax. Lists are joined with commas, and nested lists with colons."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Mapping):
        inner = ":" if keyword == "area_ranges" else ","
        return separator.join(
            f"{key}={serialize_value(keyword, entry, inner)}" for key, entry in value.items()
        )
    if not isinstance(value, Iterable):
        # A bare number would first be matched as a class name.
        return f"id:{value}" if keyword == "classes" else str(value)
    entries = [serialize_value(keyword, entry, ":") for entry in value]
    if len(entries) > 1 and any("," in entry for entry in entries):
        raise UsageError(f"{keyword}: an entry contains a comma; give a file with one entry per line")
    return separator.join(entries)


def serialize_merge(value: Any) -> str:
    """A line for each merged class, from {"vehicle": ["car", "truck"]} or ["vehicle=car,truck"]."""
    if isinstance(value, Mapping):
        value = [f"{name}={serialize_value('classes', members)}" for name, members in value.items()]
    return value if isinstance(value, str) else "\n".join(map(str, value))


def serialize_options(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Text for each option, or a dictionary of text for groups of images. None leaves the default."""
    for keyword in keywords:
        if keyword not in OPTION_NAMES:
            raise TypeError(f"there is no option {keyword!r}; choose from {', '.join(OPTION_NAMES)}")
    return {
        keyword: {str(image): str(group) for image, group in value.items()}
        if keyword in GROUP_OPTIONS and hasattr(value, "items")
        else serialize_merge(value)
        if keyword == "merge"
        else serialize_value(keyword, value)
        for keyword, value in keywords.items()
        if value is not None
    }


def check_option(keyword: str, value: Any, argument: str) -> None:
    """Validates `value` as the option `keyword`. The error names the caller's `argument`."""
    try:
        make_options({keyword: value})
    except UsageError as error:
        raise UsageError(f"{argument}, which stands for {error}") from None


class Options(Handle):
    """Also owns what the library's copies of the options refer to, so it has to outlive their results."""

    def __init__(self) -> None:
        super().__init__(call_checked(native.boxeval_options_new), native.boxeval_options_free)
        self.cancel_flag = ctypes.c_bool()
        native.boxeval_options_set_cancel_flag(self, ctypes.byref(self.cancel_flag))

    def write_groups(self, keyword: str, groups: Mapping[str, str]) -> str:
        """Returns the path of a file as --slice takes it."""
        directory = tempfile.mkdtemp(prefix="boxeval-")
        weakref.finalize(self, shutil.rmtree, directory, ignore_errors=True)
        path = os.path.join(directory, f"{keyword}.csv")
        with open(path, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("image", "group"), *groups.items()])
        return path


def make_options(keywords: Mapping[str, Any]) -> Options:
    options = Options()
    for keyword, value in serialize_options(keywords).items():
        text = value if isinstance(value, str) else options.write_groups(keyword, value)
        call_checked(native.boxeval_options_set, options, OPTION_NAMES[keyword], encode_c_string(text))
    return options
