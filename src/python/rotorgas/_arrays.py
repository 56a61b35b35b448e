"""Stored arrays by path, and as labelled data."""

import difflib
import importlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from . import _core

_NOT_MEASURED = {"blocks", "bodies", "box", "checkpoint", "connectivity", "h5md", "impact_log",
                 "parameters", "particles", "results", "stages", "withheld"}
_SAMPLED = {"series", "distributions"}
# An array of one of these names is the abscissa of the others in its group and below.
_ABSCISSAE = ("edges", "lag_time", "wavenumber")


def optional(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ImportError as error:
        raise ImportError(f"this needs {package}, which is optional: install {package} with conda "
                          f"or pip, or python3-{package} with apt") from error


def arrays_of(curves: dict[str, Any]) -> dict[str, Any]:
    """The curves that `analyze --curves` prints, as NumPy arrays."""
    return {path: np.array(values, dtype=float) for path, values in curves.items()}


def _label(path: str) -> str:
    return path.removeprefix("series/").replace("/", ".")


def _coordinate_name(abscissa: str) -> str:
    if abscissa == "pair_distribution/edges":
        return "r"
    if abscissa == "correlations/lag_time":
        return "lag_time"
    return _label(abscissa.removesuffix("/edges").removeprefix("profiles/"))


class StoredArrays(ABC):
    """Arrays under the paths of docs/output.md, such as "series/energy"."""

    @abstractmethod
    def paths(self, group: str = "") -> list[str]:
        """The path of every array under a group, or of all."""

    @abstractmethod
    def description(self, path: str) -> str:
        """What an array holds."""

    @abstractmethod
    def _read(self, path: str) -> Any:
        """None if there is no such array."""

    def __getitem__(self, path: str) -> Any:
        """A read-only NumPy array, a number or a text."""
        if not isinstance(path, str):
            raise TypeError(f"an array is named by a path such as 'series/energy', not {path!r}")
        value = self._read(path.lstrip("/"))
        if value is None:
            near = difflib.get_close_matches(path, self.paths(), 1, 0.5)
            hint = f"did you mean {near[0]}?" if near else "paths() lists them"
            raise KeyError(f"there is no array {path}; {hint}")
        return value if isinstance(value, str) or value.ndim > 0 else value[()]

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths())

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and path.lstrip("/") in self.paths()

    @property
    def stages(self) -> list["Stage"]:
        """The arrays of each stage, as those of a run of its own whose clock starts at 0."""
        count = len({path.split("/")[1] for path in self.paths("stages")})
        return [Stage(self, number) for number in range(count)]

    def to_pandas(self) -> Any:
        """A pandas.DataFrame by time, of each series that is one number at a sample."""
        series = {_label(path): self[path] for path in self.paths("series")}
        columns = {name: values for name, values in series.items() if np.ndim(values) == 1}
        if "time" not in columns:
            raise _core.InputError("there are no samples yet")
        return optional("pandas").DataFrame(columns).set_index("time")

    def to_xarray(self) -> Any:
        """An xarray.Dataset of the series, distributions and curves, with their coordinates.

        A name is the path with dots for slashes, and without "series/". The coordinate of a
        histogram or profile is the middle of each bin.
        """
        xarray = optional("xarray")
        arrays = {path: self[path] for path in self.paths()
                  if path.split("/")[0] not in _NOT_MEASURED}
        coordinates = {"time": arrays.pop("series/time", np.empty(0))}
        for path in [path for path in arrays if PurePosixPath(path).name in _ABSCISSAE]:
            values = arrays[path] if path.endswith("/edges") else arrays.pop(path)
            coordinates[_coordinate_name(path)] = (
                (values[1:] + values[:-1]) / 2 if path in arrays else values)

        variables = {}
        for path, values in arrays.items():
            shape = np.shape(values)
            # A curve and its error share their dimensions.
            dimensions = [f"{_label(path).removesuffix('_error')}_{k}" for k in range(len(shape))]
            free = list(range(len(shape)))
            if path.split("/")[0] in _SAMPLED and not path.endswith("/edges") and free:
                if shape[0] == len(coordinates["time"]):
                    dimensions[free.pop(0)] = "time"
            for abscissa in (f"{group}/{name}" for group in PurePosixPath(path).parents
                             for name in _ABSCISSAE):
                name = _coordinate_name(abscissa)
                fits = [k for k in free if (shape[k],) == np.shape(coordinates.get(name, 0))]
                if fits:
                    dimensions[fits[-1 if abscissa in arrays else 0]] = name
                    break
            variables[_label(path)] = (dimensions, values, {"description": self.description(path)})
        return xarray.Dataset(variables, coordinates)


class Stage(StoredArrays):
    """One stage of a run, or of an ensemble's point."""

    def __init__(self, whole: StoredArrays, number: int) -> None:
        self._whole = whole
        self._group = f"stages/{number}/"

    def paths(self, group: str = "") -> list[str]:
        """The path of every array under a group, or of all."""
        return [path.removeprefix(self._group)
                for path in self._whole.paths(self._group + group.strip("/"))]

    def description(self, path: str) -> str:
        """What an array holds."""
        return self._whole.description(self._group + path.lstrip("/"))

    def _read(self, path: str) -> Any:
        return self._whole._read(self._group + path)
