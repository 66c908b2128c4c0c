"""Runs the `skein` command, which does all reading.

In a process of its own, its libraries cannot clash with those of other packages, and Ctrl-C
stops it.
"""

import functools
import os
import subprocess
from pathlib import Path
from typing import IO

from skein._errors import Error


@functools.cache
def program() -> str:
    """The one that was installed with this package, and never another from the PATH."""
    # The places, and their order, are those in which the native module looks for libskein.
    package = Path(__file__).absolute().parent
    for place in ("../libexec/skein", "../../../../libexec/skein", "../../../.."):
        prefix = (package / place).resolve()
        if (prefix / "lib/libskein.so.1").exists() and os.access(
            prefix / "bin/skein", os.X_OK
        ):
            return str(prefix / "bin/skein")
    raise Error(
        f"the `skein` command of {package} is missing; install skein-profiler again"
    )


def run(words: list[str], output: IO[bytes] | int = subprocess.PIPE) -> tuple[str, str]:
    """Returns its standard output, unless that goes to a file, and its standard error."""
    done = subprocess.run(
        [program(), *words],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.PIPE,
        check=False,
    )
    notes = done.stderr.decode(errors="backslashreplace").strip()
    if done.returncode < 0:
        raise Error(
            f"the `skein` command was ended by signal {-done.returncode}. {notes}".strip()
        )
    if done.returncode > 0:
        raise Error(notes.removeprefix("skein: "))
    return (done.stdout or b"").decode(errors="backslashreplace"), notes


def options(**values: object) -> list[str]:
    """Words for the values that are set."""
    words = []
    for key, value in values.items():
        option = "--" + key.replace("_", "-")
        if value is True:
            words.append(option)
        elif value is not None and value is not False:
            # Joined, a value may begin with a dash. Apart, it may be empty.
            words += [option, ""] if value == "" else [f"{option}={value}"]
    return words
