"""Rows of a trace, as Arrow streams and as Python's own values."""

import html
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from skein import _native
from skein._errors import Error

_SHOWN_ROWS = 10


class Table:
    """A table of a trace, or the result of a query. It can be read any number of times.

    pandas, Polars, DuckDB and pyarrow take it as it is, a batch of rows at a time.
    """

    def __init__(self, open_stream: Callable[[], object], columns: list[str]) -> None:
        self._open_stream = open_stream
        self.columns = columns

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """A new stream, from the first row. The interface lets it ignore the requested schema."""
        return self._open_stream()

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each row by the names of its columns. It needs no Arrow library."""
        if len(set(self.columns)) < len(self.columns):
            raise Error(
                f"two of the columns {self.columns} have one name; rename one with `as`"
            )
        return (dict(zip(self.columns, values)) for values in self._tuples())

    def _tuples(self) -> Iterator[tuple[Any, ...]]:
        stream = self._open_stream()
        try:
            while columns := _native.next_columns(stream):
                yield from zip(*columns)
        except OSError as failure:
            raise Error(str(failure).removeprefix("skein: ").strip()) from None

    def __repr__(self) -> str:
        return f"<skein.Table of {', '.join(self.columns)}>"

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Any) -> str:
            # A notebook would typeset what stands between dollar signs, except in <code>.
            texts = (
                html.escape("NULL" if cell is None else str(cell)) for cell in cells
            )
            return f"<tr>{''.join(f'<{tag}><code>{text}</code></{tag}>' for text in texts)}</tr>"

        first = list(itertools.islice(self._tuples(), _SHOWN_ROWS + 1))
        body = "".join(line("td", row) for row in first[:_SHOWN_ROWS])
        more = (
            f"<p>The first {_SHOWN_ROWS} rows.</p>" if len(first) > _SHOWN_ROWS else ""
        )
        return f"<table>{line('th', self.columns)}{body}</table>{more}"
