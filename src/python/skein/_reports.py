"""A report, for scripts and for people."""

import html
from typing import Any


class Report(dict[str, Any]):
    """The figures of `skein report --json`. Printed or displayed, it is the text of the report."""

    def __init__(self, figures: dict[str, Any], text: str) -> None:
        super().__init__(figures)
        self.text = text

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return as_html(self.text)


def as_html(text: str) -> str:
    """Names come from the trace, and must never become markup."""
    return f'<pre style="white-space: pre; overflow-x: auto">{html.escape(text)}</pre>'
