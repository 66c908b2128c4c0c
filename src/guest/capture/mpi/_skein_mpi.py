"""Loads the source for MPI once mpi4py has loaded MPI itself."""

import ctypes
import os
from types import ModuleType


def attach(_: ModuleType) -> None:
    libraries = os.path.dirname(os.path.dirname(__file__))
    ctypes.CDLL(os.path.join(libraries, "libskein-mpi-hooks.so"))
