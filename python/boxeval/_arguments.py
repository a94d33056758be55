"""The arguments of `evaluate` and `lint` as inputs."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from boxeval._errors import InputError
from boxeval._inputs import Input, Paths, is_path


def convert_paths(value: Any, name: str) -> Any:
    """Returns Paths for one or more paths, and otherwise the data, with no element of an iterator lost."""
    if is_path(value):
        return Paths([value])
    if isinstance(value, Iterator):
        head = list(islice(value, 1))
        if not head:
            raise InputError(f"{name} is an iterator without elements, perhaps exhausted; create it again")
        if not is_path(head[0]):
            return chain(head, value)
        value = [*head, *value]
    if isinstance(value, (list, tuple, set, frozenset)) and value and all(map(is_path, value)):
        return Paths(list(value))
    return value


def convert_inputs(gt: Any, pred: Any, options: dict[str, Any]) -> tuple[Input, Input | None, dict[str, Any]]:
    """The two inputs, and the options that remain for the library."""
    gt, pred = convert_paths(gt, "gt"), convert_paths(pred, "pred")
    if isinstance(gt, Paths) and (pred is None or isinstance(pred, Paths)):
        return gt, pred, options
    from boxeval._collections import convert_collections  # late: see __init__.py

    return convert_collections(gt, pred, options)
