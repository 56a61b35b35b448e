"""Exact, parallel simulation of a gas of rigid rotors and spheres.

`run` and `ensemble` simulate to disk, `open` reads what they wrote, and `Simulation` is a gas in
memory. A config is the path of a TOML file, or a dict of the same shape.
"""

import os as _os

from . import _core
from ._bodies import Bodies
from ._commands import Check, bench, check, ensemble, impact, run, table
from ._commands import open as open  # noqa: F401
from ._core import InputError, RunError
from ._ensemble import Average, Ensemble, Point
from ._job import Progress, RotorgasWarning
from ._page import Page
from ._run import Run
from ._simulation import ImpactKind, Simulation

# `open` is left out, so that a star import does not hide Python's own.
__all__ = ["Average", "Bodies", "Check", "Ensemble", "ImpactKind", "InputError", "Page", "Point",
           "Progress", "RotorgasWarning", "Run", "RunError", "Simulation", "bench", "check",
           "ensemble", "impact", "run", "table"]
__version__: str = _core.version

_os.register_at_fork(before=_core.end_workers)
