"""Opens traces of any format."""

import datetime
import io
import json
import os
import re
import tempfile
import warnings
import weakref
from collections.abc import Iterable
from typing import IO

from skein import _command, _native
from skein._errors import Error, FindingWarning
from skein._reports import Report, as_html
from skein._tables import Table

_Path = str | os.PathLike[str]
_Time = str | float | datetime.timedelta


def _time_text(time: _Time | None) -> str | None:
    if isinstance(time, datetime.timedelta):
        time = time.total_seconds()
    return time if time is None or isinstance(time, str) else f"{round(time * 1e9)}ns"


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


# A recording's header, and the start of the block that names its session.
_RECORDING = re.compile(rb"\x89SKEIN\r\n.{8}\x89SKB\x02", re.DOTALL)
_SESSION_ID_END = 64


class _Identity:
    """Notices that a file was replaced, as by the next recording. It may be added to."""

    _SAMPLE_BYTES = 4096

    def __init__(self, path: str) -> None:
        self.path = path
        self._size = os.path.getsize(path) if os.path.isfile(path) else 0
        self._ends = self._read_ends()

    def _read_ends(self) -> bytes:
        if self._size == 0:
            return b""
        count = min(self._size, self._SAMPLE_BYTES)
        try:
            with io.FileIO(self.path) as file:
                start = os.pread(file.fileno(), count, 0)
                # A flight recorder rewrites all of its file but the id of its session.
                if _RECORDING.match(start):
                    return start[:_SESSION_ID_END]
                return start + os.pread(file.fileno(), count, self._size - count)
        except OSError:
            return b""

    def check(self) -> None:
        if self._read_ends() != self._ends:
            raise Error(f"{self.path!r} has changed since it was opened; open it again")


class Trace:
    """One or more traces as one timeline. open() makes it."""

    def __init__(self, paths: list[str], selection: list[str]) -> None:
        self.paths = tuple(paths)
        self._selection = selection
        self._identities = [_Identity(path) for path in paths]
        # The tables are the same for every trace, but listing them opens it.
        listing, _ = _command.run(self._words("sql", "--query=.tables"))
        self.tables = tuple(line.split()[0] for line in listing.splitlines())

    def _words(self, *words: str) -> list[str]:
        for identity in self._identities:
            identity.check()
        return [*words, *self._selection, "--", *self.paths]

    def _columns_in_file(self, *words: str) -> IO[bytes]:
        # Unlike /tmp, /var/tmp is rarely memory.
        is_usable = "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)
        file = tempfile.TemporaryFile(dir="/var/tmp" if is_usable else None)  # noqa: SIM115
        try:
            _, findings = _command.run(self._words("arrow", *words), file)
            if findings:
                warnings.warn(findings, FindingWarning, stacklevel=3)
        except BaseException:
            file.close()
            raise
        return file

    def table(self, name: str, columns: str | Iterable[str] = ()) -> Table:
        """One of `tables`, with these columns or all. Its rows are made as they are read."""
        choice = _command.options(table=name)
        for column in _listed(columns):
            choice += _command.options(column=column)
        with self._columns_in_file("--no-rows", *choice) as heads:
            names = _native.column_names(_native.stream_of_file(heads))

        def open_stream() -> object:
            words = [_command.program(), *self._words("arrow", *choice)]
            return _native.stream_of_command(*map(os.fsencode, words))

        return Table(open_stream, names)

    def sql(self, query: str) -> Table:
        """Runs a query as `skein sql` does. The result waits in a temporary file."""
        file = self._columns_in_file(*_command.options(query=query))

        def open_stream() -> object:
            return _native.stream_of_file(file)

        weakref.finalize(open_stream, file.close)
        return Table(open_stream, _native.column_names(open_stream()))

    def report(
        self,
        sections: str | Iterable[str] = (),
        *,
        rows: int | None = None,
        name: str | None = None,
        sort: str | None = None,
        step: str | None = None,
        request: int | str | None = None,
        hta: bool = False,
    ) -> Report:
        """Takes the options of `skein report`. `sections` and `rows` shape only the text."""
        choice = _command.options(
            section=",".join(_listed(sections)) or None,
            rows=rows,
            name=name,
            sort=sort,
            step=step,
            request=request,
            hta=hta,
        )
        figures, _ = _command.run(self._words("report", "--json", *choice))
        text, _ = _command.run(self._words("report", *choice))
        return Report(json.loads(figures), text)

    def __repr__(self) -> str:
        return f"<skein.Trace of {', '.join(map(repr, self.paths))}>"

    def _repr_html_(self) -> str:
        return as_html(_command.run(self._words("report"))[0])


def open(
    *paths: _Path | Iterable[_Path],
    start: _Time | None = None,
    end: _Time | None = None,
    within: str | None = None,
    process: int | str | None = None,
    rank: int | None = None,
    strict: bool = False,
    cache: bool = True,
) -> Trace:
    """Opens traces of any format that the command reads, merged into one timeline.

    `start` and `end` are the command's --from and --to: seconds, or a text such as "250ms".
    """
    lists = (
        [each] if isinstance(each, (str, bytes, os.PathLike)) else each
        for each in paths
    )
    return Trace(
        # The program may change its folder later.
        [
            os.path.join(os.getcwd(), os.fsdecode(path))
            for each in lists
            for path in each
        ],
        _command.options(
            **{"from": _time_text(start)},
            to=_time_text(end),
            within=within,
            process=process,
            rank=rank,
            strict=strict,
            no_cache=not cache,
        ),
    )
