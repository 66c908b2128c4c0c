"""Wraps a server's methods, and keeps an adapter's own trouble away from the server."""

from __future__ import annotations

import functools
import importlib
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from _skein_requests import Engine, Step


class Hook(NamedTuple):
    """`before` gets the method's arguments, and `after` its result and then those.

    If `before` returns a step, the method runs inside that.
    """

    owner: Any  # a class
    method: str
    before: Callable[..., Step | None] | None = None
    after: Callable[..., None] | None = None


def _numbers_in(version: str) -> tuple[int, ...]:
    return tuple(int(each) for each in re.findall(r"\d+", version)[:3])


def _describe(error: Exception) -> str:
    """The texts of other errors may quote a prompt."""
    is_about_code = isinstance(error, (AttributeError, ImportError))
    return str(error) if is_about_code else type(error).__name__


class Adapter:
    """Serves the releases from `oldest` on that have the same major number.

    One after `newest`, which is the last that was checked, is served while it fits.
    """

    def __init__(
        self, source: str, title: str, versioned: str, oldest: str, newest: str
    ) -> None:
        self._source = source
        self._title = title
        self._versioned = versioned  # the module that has __version__
        self._oldest = oldest
        self._newest = newest
        self._release = title
        self._has_stepped_aside = False
        self._calls: Any = None

    def install(self, find_hooks: Callable[[], Iterable[Hook]]) -> None:
        """Installs all of the hooks, or none."""
        if self._has_stepped_aside:
            return
        try:
            self._calls = importlib.import_module("_skein_calls")
        except (ImportError, OSError, AttributeError):
            self._has_stepped_aside = True
            return  # without the recorder there is nowhere to say so
        self._calls.reached(self._source.encode(), self._calls.LOADED)
        try:
            version = importlib.import_module(self._versioned).__version__
            self._release = f"{self._title} {version}"
            found, oldest = _numbers_in(version), _numbers_in(self._oldest)
            if found < oldest or found[0] != oldest[0]:
                self._step_aside("are not recorded, since that release is unknown")
                return
            for hook, wrapper in [(each, self._wrap(each)) for each in find_hooks()]:
                setattr(hook.owner, hook.method, wrapper)
        except Exception as error:  # noqa: BLE001
            self._step_aside(f"are not recorded ({_describe(error)})")

    def engine(self, model: str, is_on_cpu: bool, leads: bool) -> Engine:
        from _skein_requests import Engine

        return Engine(self._source, model, is_on_cpu, leads)

    def report_trial(self) -> None:
        """For `skein doctor`: one request, if the hooks are in place."""
        if not self._has_stepped_aside:
            engine = self.engine("trial", is_on_cpu=True, leads=True)
            engine.arrive("trial", 1)
            engine.end("trial", is_cancelled=False)

    def _wrap(self, hook: Hook) -> Any:
        original = getattr(hook.owner, hook.method)
        if getattr(original, "_skein_adapter", None) is self:
            return original  # inherited, or its module was imported again
        before, after = hook.before, hook.after
        enter, leave = self._calls.enter, self._calls.leave

        @functools.wraps(original)
        def wrapper(*arguments: Any, **named: Any) -> Any:
            step = before and self._guarded(hook, before, arguments, named)
            if step:
                enter(*step)
            try:
                result = original(*arguments, **named)
            finally:
                if step:
                    leave()
            if after:
                self._guarded(hook, after, (result, *arguments), named)
            return result

        vars(wrapper)["_skein_adapter"] = self
        return wrapper

    def _guarded(self, hook: Hook, work: Any, arguments: Any, named: Any) -> Any:
        if self._has_stepped_aside:
            return None
        try:
            return work(*arguments, **named)
        except Exception as error:  # noqa: BLE001
            where = f"{hook.owner.__name__}.{hook.method}"
            self._step_aside(
                f"are not recorded from a call of {where} on ({_describe(error)})"
            )
            return None

    def _step_aside(self, what: str) -> None:
        self._has_stepped_aside = True
        detail = (
            f"The requests of {self._release} {what}. Skein serves {self._title} "
            f"{self._oldest} to {self._newest}; use one of those or a newer Skein, or "
            f"add --without {self._source}."
        )
        self._calls.finding(b"source_not_started", 1, self._calls.text(detail))
        self._calls.reached(self._source.encode(), self._calls.FAILED)
