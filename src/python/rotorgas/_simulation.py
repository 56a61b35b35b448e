"""A gas in memory."""

import contextlib
import enum
import numbers
import threading
import tomllib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._bodies import Bodies, is_lasting, species_group
from ._config import Config, Settings, Source, overrides, thread_count
from ._job import watch

_BATCH = 16384
_IMPACT = np.dtype(_core.impact_fields)
_State = tuple[str, str, dict[str, NDArray[Any]], int]
OnImpacts = Callable[[np.recarray[Any, Any]], object] | None


class ImpactKind(enum.IntEnum):
    """The `kind` of an impact."""

    BODIES = 0
    WALL = 1
    KICK = 2  #: of the thermostat
    FIXED = 3  #: on a fixed body, which is the second


class Simulation:
    """A gas in memory, with no file. It follows the same trajectory as `run`, to the bit.

    It can be copied and pickled. The arguments are those of `run`, but no run.time is needed.
    """

    def __init__(self, config: Config, *, set: Settings = None, threads: int | None = None) -> None:
        source, count = Source(config, set), thread_count(threads)
        self._adopt(watch(lambda job: _core.start_gas(job, source, count), source), count)

    def _adopt(self, gas: _core.Gas, threads: int) -> None:
        self._gas = gas
        self._threads = threads
        self._frame: dict[str, NDArray[Any]] = {}
        self._lock = threading.RLock()  # the engine works without the GIL
        self._changing = False

    def __getstate__(self) -> _State:
        with self._lock:
            return self._gas.config_text(), self._gas.tables_text(), self._gas.save(), self._threads

    def __setstate__(self, state: _State) -> None:
        config, tables, saved, threads = state
        # A pickle may leave its arrays unaligned, or in another machine's byte order.
        native = {path: array.astype(array.dtype.newbyteorder("="), order="C")
                  for path, array in saved.items()}
        self._adopt(_core.restore_gas(config, tables, native, threads), threads)

    @contextlib.contextmanager
    def _change(self) -> Iterator[None]:
        with self._lock:
            # The time at which a batch is handed over depends on the machine.
            if self._changing:
                raise _core.InputError("on_impacts cannot change the gas; do that between steps")
            try:
                self._changing = True
                self._frame = {}
                yield
            finally:
                self._changing = False

    @property
    def time(self) -> float:
        """How far the gas has come."""
        with self._lock:
            return self._gas.time()

    @property
    def state_hash(self) -> str:
        """A digest of all bodies now, as `analyze` prints it."""
        with self._lock:
            return f"{self._gas.state_hash():016x}"

    @property
    def counts(self) -> dict[str, int]:
        """The impacts, wall_impacts and kicks since time 0."""
        with self._lock:
            return dict(zip(("impacts", "wall_impacts", "kicks"), self._gas.counts()))

    @property
    def config(self) -> dict[str, Any]:
        """The config with every default spelt out."""
        return tomllib.loads(self._gas.config_text())

    @property
    def species(self) -> list[str]:
        """Their names, in the order in which bodies are numbered."""
        return list(self._gas.species())

    @property
    def box_size(self) -> NDArray[np.float64]:
        """The box's three edges now, around any round container. In a plane the last is 1."""
        with self._lock:
            return np.array(self._gas.box()[:3])

    @property
    def packing_fraction(self) -> float:
        """The share of `volume` that the bodies fill, other than fixed ones."""
        with self._lock:
            return self._gas.box()[3]

    @property
    def volume(self) -> float:
        """That of the container as it is now, less its fixed bodies. In a plane it is an area."""
        with self._lock:
            return self._gas.box()[4]

    @property
    def walls(self) -> dict[int, str]:
        """The name of each wall, such as "z_low" or "side", by the `face` of an impact on it."""
        with self._lock:
            return self._gas.walls()

    @property
    def next_turn(self) -> float | None:
        """When a box that resizes next changes its speed; None if it stands still."""
        with self._lock:
            return self._gas.next_turn()

    def bodies(self, species: str | None = None) -> Bodies:
        """One species now. A gas of one species needs no name."""
        start = species_group(species, self.species)[1] + "/"
        with self._lock:
            self._frame = self._frame or self._gas.frame()
            return Bodies({path.removeprefix(start): array if is_lasting(path) else array[0]
                           for path, array in self._frame.items() if path.startswith(start)})

    def advance_to(self, time: float, on_impacts: OnImpacts = None) -> None:
        """Applies every event before `time`, through any stages that the config has.

        on_impacts: is given every impact once, in order of time, in batches that are NumPy record
            arrays. docs/python.md lists their fields.

        After Ctrl-C or an exception in `on_impacts`, the gas stands at some earlier time. The next
        call carries on, and first hands over the impacts that were still waiting.
        """
        if not isinstance(time, numbers.Real):
            raise TypeError(f"time needs a number, not {time!r}")
        self._advance(float(time), on_impacts)

    def finish_stage(self, on_impacts: OnImpacts = None) -> None:
        """Goes on to the end of the stage, as of a compression; from there, to that of the next."""
        self._advance(None, on_impacts)

    def change(self, set: Settings = None, *, temperature: float | None = None,
               compress: Mapping[str, float] | None = None) -> None:
        """Begins a stage now, in the place of any that the config still has.

        The arguments are the keys of [[stage]]. After a compression has arrived, the box stays.
        """
        keys = ["set." + setting for setting in overrides(set)]
        given = {"temperature": temperature, "compress": compress}
        keys += overrides({key: value for key, value in given.items() if value is not None})
        with self._change():
            self._gas.change(keys)

    def _advance(self, time: float | None, on_impacts: OnImpacts) -> None:
        if not (on_impacts is None or callable(on_impacts)):
            raise TypeError(f"on_impacts needs a function, not {on_impacts!r}")
        with self._change():
            arrived = False
            while not arrived:
                self._frame = {}
                arrived = self._gas.advance(time, on_impacts is not None, _BATCH)
                # Batches of one size keep a user's sums the same on any threads.
                least = 1 if arrived else _BATCH
                while on_impacts is not None and self._gas.waiting_impacts() >= least:
                    batch = np.frombuffer(self._gas.take_impacts(_BATCH), _IMPACT)
                    on_impacts(batch.view(np.recarray))

    def set_velocities(self, species: str | None = None, velocity: ArrayLike | None = None,
                       angular_velocity: ArrayLike | None = None) -> None:
        """Replaces the velocities or angular velocities of one species, or both.

        Each has a row of three numbers for each body, or is one row for all. A body on an axle
        takes the part of an angular velocity that is along the axle, and no velocity. A fixed body
        cannot be changed.
        """
        if not isinstance(species, str | None):
            raise TypeError("the first argument names a species; give the array as velocity=")
        index, _ = species_group(species, self.species)
        shape = (list(self._gas.species().values())[index], 3)

        def rows(name: str, values: ArrayLike | None) -> NDArray[Any] | None:
            if values is None:
                return None
            array = np.asarray(values).astype(np.float64, casting="same_kind")
            if array.shape not in (shape, (3,)):
                raise _core.InputError(f"{name} needs the shape {shape} or (3,), not {array.shape}")
            return np.broadcast_to(array, shape).copy()

        with self._change():
            self._gas.set_velocities(index, rows("velocity", velocity),
                                     rows("angular_velocity", angular_velocity))

    def __repr__(self) -> str:
        gas = ", ".join(f"{count} {name}" for name, count in self._gas.species().items())
        return f"<rotorgas.Simulation: {gas}, at time {self.time:g}>"
