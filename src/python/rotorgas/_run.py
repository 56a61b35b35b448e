"""A stored run."""

import json
import operator
import tomllib
from pathlib import Path
from typing import Any

from . import _core
from ._arrays import StoredArrays, arrays_of
from ._bodies import Bodies, is_lasting, species_group
from ._config import PathLike, path_of, span_of
from ._job import warn
from ._page import Page, page_of


class Run(StoredArrays):
    """A run on disk: a finished file, or a stopped or running job as of its last checkpoint.

    `run["series/energy"]` reads an array, and printing it shows the table of `analyze`. It can be
    pickled, which passes on its path.
    """

    def __init__(self, path: PathLike) -> None:
        self._path = path_of(path, "path")
        self._open: _core.StoredRun | None = _core.StoredRun(self._path)

    @property
    def path(self) -> Path:
        """Its file."""
        return self._path

    @property
    def _brief(self) -> _core.StoredRun:
        """What has at least its config, hash and last frame."""
        file = self._open
        if file is None:
            raise _core.InputError(f"{self._path} is closed; rotorgas.open opens it again")
        return file

    @property
    def _file(self) -> _core.StoredRun:
        return self._brief

    def _source(self, path: str) -> _core.StoredRun:
        """What has all of an array, or of a group."""
        return self._file

    def close(self) -> None:
        """Lets go of the file. Arrays that were read stay valid."""
        self._open = None

    def __enter__(self) -> "Run":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.path,)

    @property
    def finished(self) -> bool:
        """Whether it reached its run.time, or the end that its target set."""
        return self._brief.finished()

    @property
    def time(self) -> float:
        """How far it has come."""
        return self._brief.time()

    @property
    def state_hash(self) -> str:
        """A digest of all bodies at that time: equal for equal runs."""
        return self._brief.state_hash()

    @property
    def config(self) -> dict[str, Any]:
        """The config with every default spelt out. It runs again."""
        return tomllib.loads(self._brief.config_text())

    @property
    def species(self) -> list[str]:
        """Their names, in the order in which bodies are numbered."""
        return self._brief.species()

    @property
    def frame_count(self) -> int:
        """How many frames there are. Their times are in "bodies/time"."""
        return self._source("bodies/time").frame_count()

    def summary(self, since: float | None = None, until: float | None = None) -> dict[str, Any]:
        """The dict that `analyze --json` prints; `since` and `until` are its --from and --until."""
        summary: dict[str, Any] = json.loads(self._file.summary(True, *span_of(since, until)))
        return summary

    def curves(self, since: float | None = None, until: float | None = None) -> dict[str, Any]:
        """g(r), the profiles and the other curves over any span, each by its path."""
        return arrays_of(json.loads(_core.curves(self.path, *span_of(since, until)))["curves"])

    def bodies(self, species: str | None = None, frame: int | None = -1) -> Bodies:
        """One species in one frame, by default the last. With None, each array has all frames."""
        file = self._brief if frame == -1 else self._source("bodies/time")
        count = file.frame_count()
        _, group = species_group(species, self.species)
        if not -count <= operator.index(frame or 0) < count:
            raise IndexError(f"{self._path} has no frame {frame or 0}: it holds {count}")
        return Bodies({path.removeprefix(group + "/"):
                       file.read(path, None) if frame is None or is_lasting(path)
                       else file.read(path, frame % count)[0] for path in file.paths(group)})

    def paths(self, group: str = "") -> list[str]:
        """The path of every array under a group, or of all."""
        return self._source(group.strip("/")).paths(group.strip("/"))

    def description(self, path: str) -> str:
        """What an array holds."""
        return self._file.description(path.lstrip("/"))

    def _read(self, path: str) -> Any:
        file = self._source(path)
        return file.read(path, None) if file.contains(path) else None

    def export(self, output: PathLike, *, frames: int | slice | str = ":", unwrap: bool = False,
               force: bool = False) -> Path:
        """Writes the format that the extension of `output` names, as the `export` command does."""
        if isinstance(frames, slice):
            frames = ":".join("" if part is None else str(part)
                              for part in (frames.start, frames.stop, frames.step))
        file = path_of(output, "output")
        for warning in self._file.export(file, str(frames), bool(unwrap), bool(force)):
            warn(warning)
        return file

    def copy(self, output: PathLike, *, force: bool = False) -> "Run":
        """Writes what the run has so far to one ordinary file, and opens that."""
        file = path_of(output, "output")
        _core.copy_run(self.path, file, bool(force))
        return Run(file)

    def report(self, output: PathLike | None = None, *, force: bool = False) -> Page:
        """The report page, which is also written to `output` if that is given."""
        return page_of(self.path, output, force)

    def _repr_html_(self) -> str | None:
        return self.report()._repr_html_() if self._open else None

    def __str__(self) -> str:
        return self._file.summary(False, None, None) if self._open else repr(self)

    def __repr__(self) -> str:
        if self._open is None:
            return f"<rotorgas.Run {self._path.name!r}: closed>"
        species = self.config["species"]
        gas = ", ".join(f"{species[name]['count']} {name}" for name in self.species)
        return (f"<rotorgas.Run {self._path.name!r}: {gas}, "
                f"{'finished' if self.finished else 'unfinished'} at time {self.time:g}>")
