"""The single replicas of an ensemble."""

import functools
import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any

from . import _core
from ._config import PathLike, path_of
from ._job import watch
from ._run import Run


class Replicas:
    """Those of one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stored = _core.StoredReplicas(folder)

    def __reduce__(self) -> tuple[type["Replicas"], tuple[Path]]:
        return Replicas, (self.folder,)

    def open(self, point: str, number: int) -> Run:
        file = self.stored.file(point, number)
        return Run(os.fsdecode(file)) if file else PackedRun(self, point, number)

    def copy(self, point: str, number: int, output: PathLike, force: bool) -> Run:
        file = path_of(output, "output")
        watch(lambda job: self.stored.copy(job, point, number, file, bool(force)), None,
              stopped="nothing was written")
        return Run(file)


class PackedRun(Run):
    """A replica in a pack, which has its config, hash, results and last frame.

    For anything else it is computed again, into a temporary file that lasts as long as it does.
    """

    def __init__(self, replicas: Replicas, point: str, number: int) -> None:
        self._replicas, self._point, self._number = replicas, point, number
        self._path = replicas.folder / "runs" / point / f"replica-{number:06}.h5md"
        self._open = replicas.stored.open(point, number)
        self._whole: Run | None = None
        self._removal: weakref.finalize | None = None

    def _computed(self) -> Run:
        self._brief  # refuses a closed one
        if self._whole is None:
            folder = tempfile.mkdtemp(prefix="rotorgas-")
            self._removal = weakref.finalize(self, _remove, folder, os.getpid())
            self._whole = self.copy(Path(folder, self._path.name))
        return self._whole

    @property
    def path(self) -> Path:
        """A temporary file, which lasts until the run is closed or Python ends."""
        path = self._computed().path
        if self._removal and self._removal.detach():
            self._removal = weakref.finalize(PackedRun, _remove, str(path.parent), os.getpid())
        return path

    @property
    def _file(self) -> _core.StoredRun:
        return self._computed()._file

    @functools.cached_property
    def _has_one_frame(self) -> bool:
        return not self.config["output"]["snapshot_interval"]

    def _source(self, path: str) -> _core.StoredRun:
        if path.partition("/")[0] == "bodies":
            return self._brief if self._has_one_frame else self._file
        return self._brief if self._brief.contains(path) else self._file

    def close(self) -> None:
        """Lets go of the pack, and removes any temporary file."""
        super().close()
        self._whole = None
        if self._removal:
            self._removal()

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedRun, (self._replicas, self._point, self._number)

    def copy(self, output: PathLike, *, force: bool = False) -> Run:
        """Computes it again into an ordinary file, checks its hash, and opens that."""
        return self._replicas.copy(self._point, self._number, output, force)


def _remove(folder: str, owner: int) -> None:
    if os.getpid() == owner:  # and not a child that was forked from it
        shutil.rmtree(folder, ignore_errors=True)
