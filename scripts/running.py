"""Runs the program, and measures what it takes."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("ROTORGAS", ROOT / "build" / "rotorgas")).resolve()


class Failed(Exception):
    """A command refused its input or gave up, with this message."""


@dataclass
class Ending:
    status: int  # minus the signal, if one killed it
    output: str
    message: str
    seconds: float  # of processor time
    wall_seconds: float
    peak_bytes: int  # never less than the caller held when it started the program

    def succeeded(self) -> "Ending":
        """Itself, unless the program failed."""
        if self.status != 0:
            cause = [line for line in self.message.splitlines() if "warning" not in line]
            raise Failed(f"exit status {self.status}: {' '.join(cause)}")
        return self


def call(program: Path, folder: Path | None, *arguments: object, most_seconds: int = 0) -> Ending:
    """Runs `program` in `folder`. It is killed after `most_seconds` of processor time, if given."""
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_CPU, (most_seconds, most_seconds))

    if not program.is_file():
        raise Failed(f"{program} does not exist; scripts/setup builds it")
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as message:
        began = time.monotonic()
        process = subprocess.Popen([program, *map(str, arguments)], cwd=folder, stdout=output,
                                   stderr=message, preexec_fn=cap if most_seconds else None)
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.monotonic() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        message.seek(0)
        return Ending(process.returncode, output.read(), message.read(),
                      usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss * 1024)


@contextmanager
def scratch(gas: str = "") -> Iterator[Path]:
    """A temporary folder, with the config `gas` in it as gas.toml."""
    with tempfile.TemporaryDirectory() as name:
        if gas:
            Path(name, "gas.toml").write_text(gas, encoding="utf-8")
        yield Path(name)
