"""Tells whether the code inside a zone may be suspended, by `await` or `yield`.

Zones on one thread must nest. While such code is suspended others begin and end zones of their
own, so its zone has to be async. The native module asks at_place() once for each place.
"""

import dis
import functools
import sys
from types import CodeType, FrameType

# The numbers of `Suspension` in native/sites.hpp.
NEVER, POSSIBLE, ASK_CALLERS = range(3)

# Flags of code, as `inspect` has them.
_GENERATOR, _COROUTINE, _ASYNC_GENERATOR = 0x20, 0x80 | 0x100, 0x200

# Functions that leave a zone open for the one who called them.
_ENTERING = frozenset(
    {"__enter__", "__aenter__", "enter_context", "enter_async_context"}
)
_YIELDS = frozenset({"YIELD_VALUE", "YIELD_FROM"})

# _is_unbroken_with() tells whether a `with` begins at that offset, and has no yield in its body.
# Where none begins, nothing tells when the zone ends.
if sys.version_info >= (3, 11):

    def _is_unbroken_with(code: CodeType, offset: int) -> bool:
        """A `with` covers what leads to its handler, directly or by way of other handlers."""
        bytecode = dis.Bytecode(code)
        entries = bytecode.exception_entries  # type: ignore[attr-defined]
        names = {each.offset: each.opname for each in bytecode}

        def handlers_of(place: int) -> list[int]:
            chain: list[int] = []
            while targets := [e.target for e in entries if e.start <= place < e.end]:
                place = targets[0]
                if place in chain:
                    break
                chain.append(place)
            return chain

        body = next((place for place in names if place > offset), offset)
        own = handlers_of(body)[:1]
        is_with = own and own != handlers_of(offset)[:1]
        if not is_with or names.get(own[0] + 2) != "WITH_EXCEPT_START":
            return False
        return not any(
            name in _YIELDS and own[0] in handlers_of(at) for at, name in names.items()
        )

else:

    def _is_unbroken_with(code: CodeType, offset: int) -> bool:
        """A `with` covers all from its start to its handler."""
        rest = [each for each in dis.get_instructions(code) if each.offset >= offset]
        if not rest or rest[0].opname != "SETUP_WITH":
            return False
        return not any(
            each.opname in _YIELDS and each.offset < rest[0].argval for each in rest
        )


@functools.lru_cache(maxsize=1024)
def _at_instruction(code: CodeType, offset: int) -> int:
    is_entering = code.co_name in _ENTERING
    can_suspend = code.co_flags & (_GENERATOR | _COROUTINE | _ASYNC_GENERATOR)
    if not (is_entering or can_suspend) or _is_unbroken_with(code, offset):
        return NEVER
    return ASK_CALLERS if is_entering or code.co_flags & _GENERATOR else POSSIBLE


def at_place(frame: FrameType) -> int:
    return _at_instruction(frame.f_code, frame.f_lasti)


def with_callers(frame: FrameType) -> int:
    """In a context manager, it is the `with` that uses it which counts."""
    while (answer := at_place(frame)) == ASK_CALLERS:
        caller = frame.f_back
        if frame.f_code.co_flags & _GENERATOR and not (
            caller and _is_contextmanager(caller)
        ):
            return POSSIBLE
        if caller is None:
            return NEVER
        frame = caller
    return answer


def _is_contextmanager(frame: FrameType) -> bool:
    return (
        frame.f_code.co_name == "__enter__"
        and frame.f_globals.get("__name__") == "contextlib"
    )
