"""read_tables.py LIBRARY TRACE [TABLE [COLUMN...]]: prints tables as JSON, by way of pyarrow."""

import ctypes
import json
import os
import sys
from typing import Any

import pyarrow  # type: ignore[import-untyped]


class Trace:
    def __init__(self, library: str, path: str) -> None:
        self.skein = ctypes.CDLL(library)
        self.skein.skein_trace_open.restype = ctypes.c_void_p
        self.skein.skein_trace_error.restype = ctypes.c_char_p
        self.skein.skein_table_name.restype = ctypes.c_char_p
        self.handle = ctypes.c_void_p(self.skein.skein_trace_open(*c_list([path])))
        if not self.handle:
            sys.exit(self.skein.skein_trace_error().decode())

    def table_names(self) -> list[str]:
        names: list[str] = []
        while name := self.skein.skein_table_name(ctypes.c_size_t(len(names))):
            names.append(name.decode())
        return names

    def table(self, name: str, columns: list[str]) -> Any:
        """A pyarrow.RecordBatchReader, which can be read once. For pandas, call read_pandas()."""
        stream = (ctypes.c_void_p * 5)()  # room for a struct ArrowArrayStream
        if (
            self.skein.skein_trace_table(
                self.handle, name.encode(), *c_list(columns), stream
            )
            != 0
        ):
            sys.exit(self.skein.skein_trace_error().decode())
        return pyarrow.RecordBatchReader._import_from_c(ctypes.addressof(stream))

    def close(self) -> None:
        self.skein.skein_trace_close(self.handle)


def c_list(texts: list[str]) -> tuple[Any, ctypes.c_size_t]:
    return (ctypes.c_char_p * len(texts))(*map(os.fsencode, texts)), ctypes.c_size_t(
        len(texts)
    )


def main() -> None:
    trace = Trace(sys.argv[1], sys.argv[2])
    readers = {
        name: trace.table(name, sys.argv[4:])
        for name in sys.argv[3:4] or trace.table_names()
    }
    trace.close()
    rows = {}
    for name, reader in readers.items():
        table = reader.read_all()
        table.validate(full=True)
        rows[name] = table.to_pylist()
    json.dump(rows, sys.stdout)


if __name__ == "__main__":
    main()
