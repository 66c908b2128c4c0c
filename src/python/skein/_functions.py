"""Zones as decorators. A wrapper is of the same kind as its function, since frameworks ask."""

import functools
import inspect
import marshal
import sys
import types
from collections.abc import AsyncGenerator, Callable, Generator
from typing import Any

from skein._native import Zone, async_zone, zone

_Function = Callable[..., Any]


def name_of(function: _Function) -> str:
    if isinstance(function, functools.partial):
        return name_of(function.func)
    return str(getattr(function, "__qualname__", type(function).__qualname__))


def decorate(template: Zone, function: _Function) -> object:
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(decorate(template, function.__func__))  # type: ignore[arg-type]
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"a zone can decorate a function, but not {function!r}")
    code = getattr(inspect.unwrap(function), "__code__", None)
    if inspect.iscoroutinefunction(function):
        wrapper = _around_coroutine(template._for_function(code, True), function)
    elif inspect.isasyncgenfunction(function):
        wrapper = _around_async_generator(template._for_function(code, True), function)
    elif inspect.isgeneratorfunction(function):
        wrapper = _around_generator(template._for_function(code, False), function)
        if code is not None and code.co_flags & inspect.CO_ITERABLE_COROUTINE:
            wrapper = types.coroutine(wrapper)
    else:
        wrapper = _around_call(template._for_function(code, False), function)
    return functools.update_wrapper(wrapper, function)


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
