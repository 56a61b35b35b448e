"""A stored ensemble."""

import functools
import io
import json
import operator
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import StoredArrays, arrays_of, optional
from ._config import PathLike, path_of, span_of
from ._job import warn
from ._page import Page, page_of
from ._replica import Replicas
from ._run import Run


class Average(NamedTuple):
    """Means over replicas and their standard errors, with a row for each point.

    Where points give arrays of different shapes, each row is an array of its own.
    """

    mean: NDArray[Any]
    error: NDArray[Any]


def _stacked(rows: list[Any]) -> NDArray[Any]:
    if len({np.shape(row) for row in rows}) == 1:
        return np.array(rows)
    stack = np.empty(len(rows), dtype=object)
    for index, row in enumerate(rows):
        stack[index] = row
    return stack


def _replica_number(number: int) -> int:
    if not 0 <= operator.index(number) < 2**63:
        raise _core.InputError(f"there is no replica {number}: they count from 0")
    return operator.index(number)


def frame_of(points: _core.StoredEnsemble) -> Any:
    """The table of `analyze --csv`, as a pandas.DataFrame."""
    return optional("pandas").read_csv(
        io.StringIO(points.csv()), float_precision="round_trip", keep_default_na=False,
        na_values=["", "nan", "-nan"], dtype={"id": str, "state_hash": str, "warnings": str}
    ).fillna({"warnings": ""})


class Point(StoredArrays):
    """One combination of the swept values.

    It has a run's series and curves under the same paths, each X as the mean over replicas beside
    its standard error X_error.
    """

    def __init__(self, study: "Ensemble", index: int, entry: dict[str, Any]) -> None:
        self._study = study
        self._index = index
        self.parameters: dict[str, Any] = entry["parameters"]  #: the value of each swept key
        self.id: str = entry["id"]  #: its folder under runs/

    @property
    def config(self) -> dict[str, Any]:
        """The config with every default spelt out."""
        return tomllib.loads(self._study._stored.config_text(self._index))

    def summary(self) -> dict[str, Any]:
        """Its entry in the ensemble's summary."""
        entry: dict[str, Any] = self._study.summary()["points"][self._index]
        return entry

    def replicas(self) -> Iterator[Run]:
        """Opens each finished replica in turn.

        A packed one is computed again if it is asked for more than its results and last frame.
        """
        point, numbers = self._study._stored.replica_numbers(self._index)
        return (self._study._replicas.open(point, number) for number in numbers)

    def replica(self, number: int) -> Run:
        """Opens one of them, by its number."""
        return self._study._replicas.open(self.id, _replica_number(number))

    def paths(self, group: str = "") -> list[str]:
        """The path of every array under a group, or of all."""
        start = group.strip("/") + "/" if group.strip("/") else ""
        return [path for path in self._study._arrays[self._index] if path.startswith(start)]

    def description(self, path: str) -> str:
        """What an array holds."""
        return self._study._arrays[self._index].get(path.lstrip("/"), (None, ""))[1]

    def _read(self, path: str) -> Any:
        return self._study._arrays[self._index].get(path, (None, ""))[0]

    def _average(self, observable: Callable[[Run], ArrayLike]) -> tuple[Any, Any, int]:
        """The mean, its error and the count of replicas, by Welford's running sums."""
        count = 0
        mean: Any = np.nan
        squares: Any = 0.0
        for count, replica in enumerate(self.replicas(), 1):
            with replica:
                value = np.asarray(observable(replica))
            if value.dtype.kind not in "biufc":
                raise TypeError(f"the observable must return a number or an array, not {value!r}")
            if count == 1:
                mean = value.astype(np.result_type(value, np.float64))
                continue
            if value.shape != mean.shape:
                raise _core.InputError(f"the observable has the shape {value.shape} for "
                                       f"{replica._path}, and {mean.shape} for the replicas before")
            step = value - mean
            mean = mean + step / count
            squares = squares + abs(step)**2 * (count - 1) / count
        if count < 2:
            return mean, np.full(np.shape(mean), np.nan), count
        return mean, np.sqrt(squares / (count * (count - 1))), count

    def __repr__(self) -> str:
        values = ", ".join(f"{key} = {value!r}" for key, value in self.parameters.items())
        return f"<rotorgas.Point{': ' if values else ''}{values}>"


class Ensemble:
    """The replicas of every point of a sweep, as they were when it was opened.

    Printing it shows the table of `analyze`. It can be pickled, which passes on its path.
    """

    def __init__(self, path: PathLike) -> None:
        self._source = path_of(path, "path")
        self._stored = _core.StoredEnsemble(self._source, None, None)
        #: the folder
        self.path: Path = self._source if self._source.is_dir() else self._source.parent
        #: in the order of the sweep, with the last key changing fastest
        self.points: list[Point] = [Point(self, index, entry)
                                    for index, entry in enumerate(self.summary()["points"])]
        self._warn_of_absent_runs()

    def _warn_of_absent_runs(self) -> None:
        if absent := self._stored.absent_runs():
            warn(f"the ensemble {self.path.name} is not complete:\n{absent.rstrip()}")

    @functools.cached_property
    def _arrays(self) -> list[dict[str, tuple[Any, str]]]:
        arrays = _core.point_arrays(self._source)
        if list(arrays) != [point["id"] for point in self.summary()["points"]]:
            raise _core.InputError(f"{self.path} has other points now; open it again")
        return list(arrays.values())

    @functools.cached_property
    def _replicas(self) -> Replicas:
        return Replicas(self.path)

    def __reduce__(self) -> tuple[type["Ensemble"], tuple[Path]]:
        return Ensemble, (self._source,)

    @property
    def parameters(self) -> dict[str, NDArray[Any]]:
        """For each swept key, its value at each point."""
        return {key: _stacked([point.parameters[key] for point in self.points])
                for key in self.points[0].parameters}

    def _over(self, since: float | None, until: float | None) -> _core.StoredEnsemble:
        if since is None and until is None:
            return self._stored
        return _core.StoredEnsemble(self.path, *span_of(since, until))

    def summary(self, since: float | None = None, until: float | None = None) -> dict[str, Any]:
        """The dict that `analyze --json` prints; `since` and `until` are its --from and --until."""
        summary: dict[str, Any] = json.loads(self._over(since, until).json())
        return summary

    def curves(self, since: float | None = None,
               until: float | None = None) -> list[dict[str, Any]]:
        """For each point, g(r), the profiles and the other curves over any span, by their paths."""
        source = self._source if since is None and until is None else self.path
        points = json.loads(_core.curves(source, *span_of(since, until)))["points"]
        return [arrays_of(point["curves"]) for point in points]

    def average(self, observable: Callable[[Run], ArrayLike]) -> Average:
        """Calls `observable` on each finished replica, and averages its number or array by point.

        The error is NaN, with a warning, at a point that has fewer than two replicas.
        """
        means, errors, counts = zip(*(point._average(observable) for point in self.points))
        self._warn_of_absent_runs()
        if min(counts) < 2:
            warn("a point with fewer than two replicas has no error")
        shape = next((np.shape(mean) for mean, count in zip(means, counts) if count > 0), ())
        return Average(*(_stacked([row if count > 0 else np.full(shape, np.nan)
                                   for row, count in zip(rows, counts)])
                         for rows in (means, errors)))

    def copy(self, output: PathLike, *, replica: int, point: Point | str = "",
             force: bool = False) -> Run:
        """Writes one replica to an ordinary file, as the `copy` command does, and opens that.

        point: one of `points`, or its id, if there are several.
        """
        name = point.id if isinstance(point, Point) else point
        return self._replicas.copy(name, _replica_number(replica), output, force)

    def to_pandas(self, since: float | None = None, until: float | None = None) -> Any:
        """A pandas.DataFrame with a row for each point, and the columns of `analyze --csv`."""
        return frame_of(self._over(since, until))

    def to_xarray(self) -> Any:
        """The same as an xarray.Dataset, with a dimension for each swept key."""
        optional("xarray")
        table, keys = self.to_pandas(), list(self.points[0].parameters)
        return (table.set_index(keys) if keys else table.rename_axis("point")).to_xarray()

    def report(self, output: PathLike | None = None, *, force: bool = False) -> Page:
        """The report page, which is also written to `output` if that is given."""
        return page_of(self._source, output, force)

    def _repr_html_(self) -> str:
        return self.report()._repr_html_()

    def __str__(self) -> str:
        return self._stored.text()

    def __repr__(self) -> str:
        points = self.summary()["points"]
        swept = " over " + ", ".join(self.parameters) if self.parameters else ""
        return (f"<rotorgas.Ensemble {self.path.name!r}: {len(points)} "
                f"point{'s' * (len(points) != 1)}{swept}, "
                f"{sum(point['replicas'] for point in points)} finished runs>")
