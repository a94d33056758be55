"""Serializes the methods of an object that threads share."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


class PicklableLock:
    """A copy of it is a new, released lock."""

    def __init__(self) -> None:
        self.lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return PicklableLock, ()


def synchronize(method: Method) -> Method:
    """Holds the object's `_lock`, a PicklableLock, during each call."""

    @wraps(method)
    def call_with_lock(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        with self._lock.lock:
            return method(self, *arguments, **keywords)

    return cast(Method, call_with_lock)
