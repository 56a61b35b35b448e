"""Ending a script as the program ends, when a batch system tells it to stop."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import NoReturn

from . import _core

_STOPPED = 75
_FAILED = 1


def _end(message: str, status: int) -> NoReturn:
    # After SIGHUP there may be no terminal to write to.
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr, flush=True)
    if threading.current_thread() is threading.main_thread():
        raise SystemExit(status)
    # SystemExit would end this thread alone, and the signal was meant for the process.
    try:
        while _core.SignalHold.any():
            time.sleep(0.01)
        sys.stdout.flush()
    finally:
        os._exit(status)


@contextlib.contextmanager
def ending_on_signals(advice: str) -> Iterator[None]:
    """Inside, a signal that would kill the process stops its jobs. Afterwards it takes effect."""
    hold = _core.SignalHold()
    status = _STOPPED
    try:
        yield
    except (_core.RunError, _core.InputError) as error:
        status, advice = _FAILED, str(error)
        raise
    finally:
        if name := hold.release():
            _end(f"Stopped by {name}: {advice}", status)
