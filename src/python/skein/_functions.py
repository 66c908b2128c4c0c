"""Zones as decorators. A wrapper is of the same kind as its function, since frameworks ask."""

import contextlib
import functools
import inspect
import marshal
import sys
import types
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from skein._native import Zone, async_zone, is_recording, zone
from skein._suspension import POSSIBLE, with_callers

_Function = Callable[..., Any]

# All the functions that one of these decorators makes share their code.
_CONTEXT_CODE = contextlib.contextmanager(iter).__code__
_ASYNC_CONTEXT_CODE = contextlib.asynccontextmanager(aiter).__code__


def name_of(function: _Function) -> str:
    if isinstance(function, functools.partial):
        return name_of(function.func)
    return str(getattr(function, "__qualname__", type(function).__qualname__))


def decorate(template: Zone, function: _Function) -> object:
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(decorate(template, function.__func__))  # type: ignore[arg-type]
    if not callable(function) and hasattr(function, "__get__"):
        raise TypeError(f"put the zone below @{type(function).__name__}, not above it")
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"a zone can decorate a function, but not {function!r}")
    wrapper = functools.update_wrapper(_wrapper_for(template, function), function)
    # update_wrapper() leaves out the methods of a callable object, such as cache_clear().
    for name in dir(type(function)):
        if not name.startswith("_") and inspect.isroutine(
            getattr(type(function), name, None)
        ):
            vars(wrapper).setdefault(name, getattr(function, name))
    return wrapper


def _wrapper_for(template: Zone, function: _Function) -> _Function:
    innermost = inspect.unwrap(function)
    code = getattr(innermost, "__code__", None)
    nesting = template._for_function(code, False)
    overlapping = template._for_function(code, True)
    if inspect.iscoroutinefunction(function):
        return _around_coroutine(overlapping, function)
    if inspect.isasyncgenfunction(function):
        return _around_async_generator(overlapping, function)
    if inspect.isgeneratorfunction(function):
        wrapper = _around_generator(nesting, function)
        is_awaitable = (
            code is not None and code.co_flags & inspect.CO_ITERABLE_COROUTINE
        )
        return types.coroutine(wrapper) if is_awaitable else wrapper
    outermost_code = getattr(function, "__code__", None)
    if outermost_code is _CONTEXT_CODE:
        return _around_context(nesting, overlapping, function)
    if outermost_code is _ASYNC_CONTEXT_CODE:
        return _around_async_context(overlapping, function)
    call = _around_call(nesting, function)
    runs_later = (
        inspect.iscoroutinefunction(innermost)
        or inspect.isasyncgenfunction(innermost)
        or inspect.isgeneratorfunction(innermost)
    )
    # What a cache returns is shared between its callers, so no wrapper may close it.
    if runs_later and not hasattr(function, "cache_info"):
        return _following_result(nesting, overlapping, call)
    return call


def _following_result(nesting: Zone, overlapping: Zone, call: _Function) -> _Function:
    """Another decorator may run a coroutine or generator itself, or hand it on to be run later."""

    def in_zone(*args: Any, **keywords: Any) -> Any:
        result = call(*args, **keywords)
        if inspect.iscoroutine(result):
            followed = _around_coroutine(overlapping, _Unstarted(result).take)()
        elif inspect.isasyncgen(result):
            followed = _around_async_generator(overlapping, lambda: result)()
        elif _is_fresh_generator(result):
            followed = _around_generator(nesting, lambda: result)()
        else:
            return result
        followed.__name__, followed.__qualname__ = result.__name__, result.__qualname__
        return followed

    return in_zone


def _is_fresh_generator(result: object) -> bool:
    """A new wrapper could not take the send() that a primed one expects, or be awaited."""
    return (
        inspect.isgenerator(result)
        and inspect.getgeneratorstate(result) == inspect.GEN_CREATED
        and not inspect.isawaitable(result)
    )


class _Unstarted:
    """Closes a coroutine whose wrapper is cancelled before it starts, or Python would warn."""

    def __init__(self, coroutine: Any) -> None:
        self._held = [coroutine]

    def take(self) -> Any:
        return self._held.pop()

    def __del__(self) -> None:
        for coroutine in self._held:
            coroutine.close()


def _around_context(nesting: Zone, overlapping: Zone, function: _Function) -> _Function:
    """A zone from entering to leaving. It is async if the block may be suspended."""

    @contextlib.contextmanager
    def in_zone(*args: Any, **keywords: Any) -> Generator[Any, None, None]:
        may_suspend = is_recording() and with_callers(sys._getframe()) == POSSIBLE
        own = overlapping if may_suspend else nesting
        began = own._begin_call()
        try:
            with function(*args, **keywords) as value:
                yield value
        finally:
            own._end_call(began)

    return in_zone


def _around_async_context(own: Zone, function: _Function) -> _Function:
    @contextlib.asynccontextmanager
    async def in_zone(*args: Any, **keywords: Any) -> AsyncGenerator[Any, None]:
        began = own._begin_call()
        try:
            async with function(*args, **keywords) as value:
                yield value
        finally:
            own._end_call(began)

    return in_zone


def _around_call(own: Zone, function: _Function) -> _Function:
    def in_zone(*args: Any, **keywords: Any) -> Any:
        began = own._begin_call()
        try:
            return function(*args, **keywords)
        finally:
            own._end_call(began)

    return in_zone


def _around_coroutine(own: Zone, function: _Function) -> _Function:
    async def in_zone(*args: Any, **keywords: Any) -> Any:
        began = own._begin_call()
        try:
            return await function(*args, **keywords)
        finally:
            own._end_call(began)

    return in_zone


def _around_generator(own: Zone, function: _Function) -> _Function:
    """A zone for each stretch that it runs, so that the consumer's time is not counted."""

    def in_zone(*args: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        generator = function(*args, **keywords)
        # What passes through is kept in a list and popped, so that none of it, such as a large
        # batch of data, stays alive here while the generator is suspended.
        resume, passing = generator.send, [None]
        while True:
            began = own._begin_call()
            try:
                passing.append(resume(passing.pop()))
            except StopIteration as end:
                return end.value
            finally:
                own._end_call(began)
            try:
                passing.append((yield passing.pop()))
                resume = generator.send
            except BaseException as thrown:  # noqa: BLE001
                resume, passing = generator.throw, [thrown]  # type: ignore[list-item]

    return in_zone


def _around_async_generator(own: Zone, function: _Function) -> _Function:
    """An async zone for the making of each item."""

    async def in_zone(*args: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        generator = function(*args, **keywords)
        resume, passing = generator.asend, [None]
        while True:
            began = own._begin_call()
            try:
                passing.append(await _step_unhooked(resume, passing.pop()))
            except StopAsyncIteration:
                return
            finally:
                own._end_call(began)
            try:
                passing.append((yield passing.pop()))
                resume = generator.asend
            except BaseException as thrown:  # noqa: BLE001
                resume, passing = generator.athrow, [thrown]  # type: ignore[list-item]

    return in_zone


def _step_unhooked(resume: _Function, value: object) -> Any:
    """Hides the inner generator from the event loop, which at its end would close both at once."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(None, lambda generator: None)
    try:
        return resume(value)
    finally:
        sys.set_asyncgen_hooks(*hooks)


def recipe_for(state: tuple[Any, ...]) -> tuple[_Function, tuple[Any, ...]]:
    """How pickle makes a zone again. It cannot take a code object itself."""
    name, is_async, keys, values, code = state
    return _remake, (
        name,
        is_async,
        dict(zip(keys or (), values or ())),
        marshal.dumps(code),
    )


def _remake(
    name: str, is_async: bool, args: dict[str, object], marshalled: bytes
) -> Zone:
    made = (async_zone if is_async else zone)(name, **args)
    code = marshal.loads(marshalled)
    return made if code is None else made._for_function(code, is_async)
