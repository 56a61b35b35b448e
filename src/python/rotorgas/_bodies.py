"""The arrays of one species."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core


class Bodies:
    """The bodies of one species, as read-only arrays that are named as in a run's file.

    Each has a row for each body, and only those that the shape needs are there. They are copies,
    which stay as they are when the gas moves on or the file is closed.
    """

    position: NDArray[np.float64]  #: the centre of mass, inside the box
    image: NDArray[np.int64]  #: the periodic boxes crossed
    velocity: NDArray[np.float64]
    angular_velocity: NDArray[np.float64]
    axis: NDArray[np.float64]
    roll_axis: NDArray[np.float64]
    orientation: NDArray[np.float64]  #: a quaternion w, x, y, z
    scale: NDArray[np.float64]  #: with a spread of sizes; one for each body, whatever the frames

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        vars(self).update(arrays)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("bodies are read-only; Simulation.set_velocities changes a gas")

    def __len__(self) -> int:
        return int(self.position.shape[-2])

    def __repr__(self) -> str:
        return f"<rotorgas.Bodies: {len(self)} with {', '.join(vars(self))}>"


def is_lasting(path: str) -> bool:
    """Whether an array of a species is the same in all frames, and is stored once."""
    return path.endswith("/scale")


def species_group(name: str | None, species: Iterable[str]) -> tuple[int, str]:
    """The number of a species, and its group in a frame. A gas of one needs no name."""
    names = list(species)
    if name is None and len(names) == 1:
        name = names[0]
    if name is None or name not in names:
        raise _core.InputError(f"the species are {', '.join(map(repr, names))}, not {name!r}")
    return names.index(name), f"bodies/{_core.stored_name(name)}"
