"""Loads Skein's source for PyTorch, once a recorded program has imported torch."""

import ctypes
import os
from typing import Any

_LIBRARY = os.path.join(
    os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "libskein-pytorch.so"
)


def attach(torch: Any) -> None:
    try:
        library = ctypes.PyDLL(_LIBRARY)
    except OSError:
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
