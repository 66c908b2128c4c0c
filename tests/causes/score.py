#!/usr/bin/env python3
"""Records programs that have one planted cause each, and scores Skein's diagnosis of them.

The status is 1 if a target is missed, and 77 if a program cannot run here."""

import argparse
import json
import os
import re
import shutil
import socketserver
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

import tomllib

# MPI opens ports, so it gets a network of its own.
OWN_NETWORK = ["unshare", "--user", "--map-root-user", "--net", "sh", "-c"]
OWN_NETWORK += ['ip link set lo up && exec "$@"', "sh"]
MPIRUN = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "2"]
MPIRUN += ["--bind-to", "none", "--mca", "btl", "self,vader", "--mca", "pml", "ob1"]


@dataclass
class Program:
    source: Path
    causes: list[str]
    functions: list[str] = field(default_factory=list)
    subject: str = ""
    also: list[str] = field(default_factory=list)
    healthy: bool = False

    @property
    def kind(self) -> str:
        return self.source.parent.name

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.source.stem}"

    def is_named_by(self, cause: dict) -> bool:
        if cause["cause"] not in self.causes:
            return False
        if self.subject and self.subject in (cause.get("subject") or ""):
            return True
        return (cause.get("function") or "").split("(")[0] in self.functions

    def false_among(self, diagnosis: list[dict]) -> list[str]:
        allowed = self.causes + self.also
        return [each["cause"] for each in diagnosis if each["cause"] not in allowed]


class SlowServer(socketserver.StreamRequestHandler):
    """Answers each line after 20 ms. It is outside the recording."""

    def handle(self) -> None:
        for _ in self.rfile:
            time.sleep(0.02)
            self.wfile.write(b"42\n")


class Runner:
    """Runs programs, alone or recorded, and keeps what came of it in one folder."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), SlowServer)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.environment = os.environ | {
            "SERVER_PORT": str(server.server_address[1]),
            "PROGRAMS": str(options.programs),
            "PYTHONDONTWRITEBYTECODE": "1",
            # A device that is made of CPUs gets one of the two, and the host the other.
            "POCL_MAX_PTHREAD_COUNT": "1",
            "LP_NUM_THREADS": "1",
            "NODEVICE_SELECT": "1",
        }
        for driver in Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"):
            self.environment["VK_ICD_FILENAMES"] = str(driver)

    def command(self, program: Program) -> list[str]:
        if program.kind == "pytorch":
            return [self.options.pytorch, str(program.source)]
        if program.source.suffix == ".py":
            return [sys.executable, str(program.source)]
        if program.source.suffix == ".sh":
            return ["bash", str(program.source)]
        binary = str(self.options.programs / program.source.stem)
        return [*MPIRUN, binary] if program.kind == "mpi" else [binary]

    def can_run(self, program: Program) -> bool:
        command = self.command(program)
        if not shutil.which(command[0]) or not Path(command[-1]).exists():
            return False
        probe = [*OWN_NETWORK, "true"] if program.kind == "mpi" else ["true"]
        return subprocess.run(probe, capture_output=True, check=False).returncode == 0

    def run(self, program: Program, fixed: bool, recorder: list[str]) -> float:
        """Returns the seconds that it took."""
        command = recorder + self.command(program) + (["fixed"] if fixed else [])
        if program.kind == "mpi":
            command = OWN_NETWORK + command
        # Not /tmp, which may be in memory, where a flush costs nothing.
        with tempfile.TemporaryDirectory(dir="/var/tmp") as scratch:
            start = time.monotonic()
            outcome = subprocess.run(
                command,
                cwd=scratch,
                env=self.environment | {"TMPDIR": scratch},
                capture_output=True,
                text=True,
                timeout=120,
                check=False,
            )
            seconds = time.monotonic() - start
        if outcome.returncode != 0:
            sys.exit(
                f"{program.name} ended with {outcome.returncode}:\n{outcome.stderr}"
            )
        return seconds

    def diagnose(self, program: Program, fixed: bool) -> list[dict]:
        skein = str(self.options.skein)
        trace = self.folder / f"{program.name}{'-fixed' if fixed else ''}.skein"
        if not self.options.report_only:
            if program.kind in ("opencl", "vulkan"):
                self.warm_up(program)
            trace.unlink(missing_ok=True)
            self.run(program, fixed, [skein, "record", "-o", str(trace), "--"])
        report = subprocess.check_output([skein, "report", "--json", trace])
        return json.loads(report)["diagnosis"]

    def warm_up(self, program: Program) -> None:
        """Fills the driver's cache of kernels, which all programs of a kind share."""
        stamp = self.folder / f"{program.kind}.warm"
        if not stamp.exists():
            self.run(program, True, [])
            stamp.touch()

    def times(self, program: Program) -> list[float] | None:
        """Seconds with and without the cause, unrecorded, from this run or an earlier one."""
        kept = self.folder / f"{program.name}.times.json"
        if self.options.savings and not self.options.report_only:
            rounds = [
                [self.run(program, fixed, []) for fixed in (False, True)]
                for _ in range(self.options.savings)
            ]
            kept.write_text(
                json.dumps([statistics.median(each) for each in zip(*rounds)])
            )
        return json.loads(kept.read_text()) if kept.exists() else None


@dataclass
class Score:
    first: dict
    is_right: bool
    false_causes: list[str]
    twin_causes: list[str] | None  # none if the twin need not be healthy
    times: list[float] | None = None

    @property
    def predicted(self) -> float:
        return self.first.get("time_ns", 0) / 1e9

    @property
    def is_saving_right(self) -> bool:
        saved = self.times[0] - self.times[1]
        return self.is_right and abs(saved - self.predicted) <= 0.25 * self.predicted


def score(runner: Runner, program: Program) -> Score:
    attempts = 1 if runner.options.report_only else 1 + runner.options.retries
    for _ in range(attempts):
        diagnosis = runner.diagnose(program, fixed=False)
        is_right = bool(diagnosis) and program.is_named_by(diagnosis[0])
        if is_right and not program.false_among(diagnosis):
            break
    twin = None
    for _ in range(attempts if program.healthy else 0):
        twin = [each["cause"] for each in runner.diagnose(program, fixed=True)]
        if not twin:
            break
    first = diagnosis[0] if diagnosis else {}
    return Score(
        first, is_right, program.false_among(diagnosis), twin, runner.times(program)
    )


def print_row(program: Program, result: Score) -> None:
    place = result.first.get("function") or result.first.get("subject") or "-"
    row = f"{program.name:19} {'right' if result.is_right else 'WRONG'} "
    row += (
        f"{result.first.get('cause', '-'):18} {place[:26]:26} {result.predicted:5.2f} s"
    )
    if result.times:
        whole, fixed = result.times
        row += f", really {whole - fixed:5.2f} of {whole:4.2f}"
        row += "" if result.is_saving_right else " OFF"
    if result.false_causes:
        row += f"  FALSE: {' '.join(result.false_causes)}"
    if result.twin_causes:
        row += f"  TWIN: {' '.join(result.twin_causes)}"
    print(row, flush=True)


def print_totals(scores: list[Score]) -> bool:
    """Returns whether all targets are met."""
    right = sum(each.is_right for each in scores)
    false = sum(len(each.false_causes) for each in scores)
    twins = [not each.twin_causes for each in scores if each.twin_causes is not None]
    savings = [each.is_saving_right for each in scores if each.times and each.is_right]
    print(f"\nFirst cause and function right: {right} of {len(scores)} (target: 90%)")
    print(f"False causes: {false} (target: 0)")
    print(f"Healthy twins with no cause: {sum(twins)} of {len(twins)} (target: all)")
    if savings:
        print(f"Savings within 25%: {sum(savings)} of {len(savings)} (target: all)")
    return right >= 0.9 * len(scores) and false == 0 and all(twins) and all(savings)


def parse_options() -> argparse.Namespace:
    def path(text: str) -> Path:
        return Path(text).absolute()

    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("skein", type=path, help="the command, as in build/tests/bin/skein")
    add(
        "filter",
        nargs="?",
        default="",
        help="a regular expression for the programs' names",
    )
    add("--manifest", type=path, default=path(__file__).with_name("manifest.toml"))
    add(
        "--programs",
        type=path,
        help="the compiled programs; by default those of skein's build",
    )
    vendors = os.environ.get("SKEIN_VENDOR_FILES", Path.home() / ".cache/skein/vendors")
    add("--pytorch", default=f"{vendors}/bin/python", help="a Python that has PyTorch")
    add("--keep", type=path, metavar="FOLDER", help="keep the traces and times there")
    add("--report-only", action="store_true", help="score what --keep has kept")
    add(
        "--savings",
        type=int,
        default=0,
        metavar="ROUNDS",
        help="time both forms, unrecorded",
    )
    add(
        "--retries",
        type=int,
        default=0,
        help="record a program that fails so many times more",
    )
    options = parser.parse_intermixed_args()
    if options.report_only and not options.keep:
        parser.error("--report-only needs --keep")
    options.programs = (
        options.programs or options.skein.parent.parent / "tests/causes/bin"
    )
    return options


def main() -> int:
    options = parse_options()
    manifest = tomllib.loads(options.manifest.read_text())
    programs = [
        Program(options.manifest.parent / key, **row) for key, row in manifest.items()
    ]
    programs = [each for each in programs if re.search(options.filter, each.name)]
    if not programs:
        sys.exit(f"no program's name matches '{options.filter}'")
    # The programs are sized for two CPUs.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

    scores = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        runner = Runner(options, folder)
        for program in programs:
            if options.report_only or runner.can_run(program):
                scores.append(score(runner, program))
                print_row(program, scores[-1])
            else:
                print(f"{program.name:19} cannot run here")
    if not print_totals(scores):
        return 1
    if len(scores) < len(programs):
        return 1 if os.environ.get("CI") else 77
    return 0


if __name__ == "__main__":
    sys.exit(main())
