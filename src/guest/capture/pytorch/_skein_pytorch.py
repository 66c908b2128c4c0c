"""Loads Skein's source for PyTorch when a recorded program imports torch.

Until then it imports nothing that Python has not imported already.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LIBRARY = os.path.join(
    os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "libskein-pytorch.so"
)


class _Finder:
    """Finds torch as the other finders do, and gives it a _Loader.

    It stays in sys.meta_path, since imports in progress are going through that list.
    """

    is_searching = False  # another finder of this kind would ask this one in turn

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "Any":
        if name != "torch" or self.is_searching:
            return None
        self.is_searching = True
        try:
            finders = [each for each in sys.meta_path if hasattr(each, "find_spec")]
            specs = (finder.find_spec(name, path, target) for finder in finders)
            spec: Any = next(filter(None, specs), None)
        finally:
            self.is_searching = False
        if spec is not None and hasattr(spec.loader, "exec_module"):
            spec.loader = _Loader(spec.loader)
        return spec

    def invalidate_caches(self) -> None:
        pass


class _Loader:
    """Stands in for torch's loader, until that is asked to run the module."""

    def __init__(self, loader: "Any") -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, torch: "Any") -> None:
        if torch.__spec__.loader is self:
            torch.__spec__.loader = torch.__loader__ = self._loader
        self._loader.exec_module(torch)
        _attach(torch)


def _attach(torch: "Any") -> None:
    try:
        import ctypes

        library = ctypes.PyDLL(_LIBRARY)
    except (ImportError, OSError):
        return  # the collector sees that PyTorch ran without the source, and says so

    try:
        # Their shapes are those of layout.cpp. They hold no memory, and these operators
        # start no threads and draw no random numbers.
        specimen = torch.empty(3, 0, 7)

        def exercise() -> None:
            torch.transpose(specimen, 0, 2)
            torch.broadcast_tensors(specimen, specimen)
            torch.empty(1)

        library.skein_pytorch_attach(
            str(torch.version.__version__).encode(),
            os.fsencode(os.path.dirname(torch.__file__)),
            ctypes.c_void_p(specimen._cdata),
            ctypes.py_object(exercise),
            ctypes.py_object(torch.nn.Module.__call__),
            ctypes.c_size_t(object.__basicsize__),
        )
    except Exception as error:  # noqa: BLE001
        library.skein_pytorch_refuse(repr(error).encode(errors="replace"))


def await_pytorch() -> None:
    if "torch" in sys.modules:  # by a .pth file
        _attach(sys.modules["torch"])
    else:
        sys.meta_path.insert(0, _Finder())
