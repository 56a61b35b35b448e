"""Long work runs on a thread of its own, while the caller's shows progress and sees to signals."""

import atexit
import contextlib
import datetime
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias, TypeVar

from . import _core
from ._config import Source
from ._signals import ending_on_signals

Result = TypeVar("Result")


class RotorgasWarning(UserWarning):
    """Something that a user should know, but need not act on."""


@dataclass(frozen=True)
class Progress:
    """How far a run or an ensemble has come."""

    done: float  #: from 0 to 1
    reached: float  #: the time of a run, or the finished runs of an ensemble
    goal: float  #: the same at the end
    impacts: int  #: in this call
    seconds: float  #: since this call began
    #: the relative error of each estimate of a target, or None while it has no value
    errors: dict[str, float | None] = field(default_factory=dict, hash=False)


ProgressChoice: TypeAlias = bool | Callable[[Progress], object] | None


def warn(message: str) -> None:
    """Warns at the user's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, RotorgasWarning, stacklevel=level)


# Python aborts if it ends a daemon thread in the middle of a write, so no line is drawn at exit.
_drawing = threading.Lock()
atexit.register(_drawing.acquire, timeout=1)


class _ProgressLine:
    """One line that is redrawn, which terminals and notebooks both understand."""

    def __init__(self, place: str) -> None:
        self._place = place
        self._stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
        self._first: Progress | None = None
        self._width = 0

    def __call__(self, now: Progress) -> None:
        if now.impacts == 0:
            return
        first = self._first = self._first or now
        line = (f"{now.done:6.1%}  {self._place.format(now.reached, now.goal)}  "
                f"{now.impacts / now.seconds:,.0f} impacts/s")
        for name, error in now.errors.items():
            line += f"  {name} " + ("no value" if error is None else f"±{100 * error:.2g}%")
        if now.done > first.done:
            left = (now.seconds - first.seconds) * (1 - now.done) / (now.done - first.done)
            line += f"  {datetime.timedelta(seconds=round(min(left, 1e12)))} left"
        self._draw(line.ljust(self._width))
        self._width = len(line)

    def clear(self) -> None:
        if self._width:
            self._draw(" " * self._width + "\r")
        self._width = 0

    def _draw(self, text: str) -> None:
        if _drawing.acquire(blocking=False):
            try:
                print("\r" + text, end="", file=self._stream, flush=True)
            finally:
                _drawing.release()


def watch(work: Callable[[_core.Job], Result], source: Source | None,
          progress: ProgressChoice = False, place: str = "", walltime: float | None = None,
          stopped: str | None = None) -> Result:
    """Does `work`. Any exception here, Ctrl-C among them, first lets it make its checkpoint.

    stopped: what to say when a signal has ended it. Without that, it has nothing to save first.
    """
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(f"progress needs True, False or a function, not {progress!r}")
    if walltime is not None and not walltime >= 0:
        raise _core.InputError(f"walltime needs a number of at least 0, not {walltime}")
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    with ending_on_signals(stopped) if stopped else contextlib.nullcontext():
        return _watched(work, source, progress, place, walltime)


def _watched(work: Callable[[_core.Job], Result], source: Source | None, progress: ProgressChoice,
             place: str, walltime: float | None) -> Result:
    line = _ProgressLine(place)
    show = progress if callable(progress) else line if progress else None
    job = _core.Job()
    outcome: Future[Result] = Future()
    ended = threading.Event()

    def worded(message: str) -> str:
        return source.worded(message) if source else message

    def attempt() -> None:
        try:
            outcome.set_result(work(job))
        except BaseException as error:
            error.args = tuple(worded(part) if isinstance(part, str) else part
                               for part in error.args)
            outcome.set_exception(error)
        ended.set()

    began = time.monotonic()
    worker = threading.Thread(target=attempt, name="rotorgas")
    try:
        worker.start()
        over = False
        while not over:
            over = ended.wait(0.1)
            for message in job.take_warnings():
                line.clear()
                warn(worded(message))
            now = Progress(*job.progress(), time.monotonic() - began, job.errors())
            if show is not None and not (over and outcome.exception()):
                show(now)
            # As in the program, too short a limit still lets every attempt gain something.
            if walltime is not None and now.seconds >= walltime and now.impacts > 0:
                job.stop()
    finally:
        job.stop()
        while worker.is_alive() and not ended.is_set():
            with contextlib.suppress(KeyboardInterrupt):
                ended.wait()
        line.clear()
    worker.join()
    return outcome.result()
