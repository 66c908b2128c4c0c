"""Loads each of Skein's sources for Python when a recorded program imports what it serves.

Until then it imports nothing that Python has not imported already.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = os.path.dirname(os.path.abspath(__file__))
_source_of: "dict[str, str]" = {}  # by the name of a module


class _Finder:
    """Finds a watched module as the other finders do, and gives it a _Loader.

    It also finds the sources themselves, whose folder is no longer on sys.path. It stays
    in sys.meta_path, since imports in progress are going through that list.
    """

    def __init__(self) -> None:
        # Another finder of this kind would ask this one in turn.
        self._sought: set[str] = set()

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name.startswith("_skein_"):
            from importlib.machinery import PathFinder

            return PathFinder.find_spec(name, [_FOLDER])
        if name not in _source_of or name in self._sought:
            return None
        self._sought.add(name)
        try:
            finders = [each for each in sys.meta_path if hasattr(each, "find_spec")]
            specs = (finder.find_spec(name, path, target) for finder in finders)
            spec: Any = next(filter(None, specs), None)
        finally:
            self._sought.discard(name)
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader, _source_of[name])
        return spec

    def invalidate_caches(self) -> None:
        pass


class _Loader:
    """Stands in for a module's loader, until that is asked to run the module."""

    def __init__(self, loader: "Any", source: str) -> None:
        self._loader = loader
        self._source = source

    def __getattr__(self, name: str) -> "Any":
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: "Any") -> None:
        if module.__spec__.loader is self:
            module.__spec__.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        _attach(self._source, module)


def _attach(source: str, module: "Any") -> None:
    try:
        loaded = __import__("_skein_" + source)
    except ImportError:
        return  # a Python without ctypes cannot reach the recorder, even to say so
    loaded.attach(module)


def watch() -> None:
    """`skein record` lists the sources that are on, as SOURCE=MODULE,MODULE:SOURCE=MODULE."""
    for entry in os.environ.get("SKEIN_PYTHON_SOURCES", "").split(":"):
        source, _, modules = entry.partition("=")
        _source_of.update((name, source) for name in modules.split(",") if name)
    sys.meta_path.insert(0, _Finder())
    for name, source in _source_of.items():
        if name in sys.modules:  # by a .pth file
            _attach(source, sys.modules[name])
