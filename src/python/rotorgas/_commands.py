"""The program's commands as functions."""

import json
import math
import operator
import os
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _core
from ._config import Config, PathLike, Settings, Source, path_of, plain, span_of, thread_count
from ._ensemble import Ensemble, frame_of
from ._job import ProgressChoice, warn, watch
from ._run import Run


def run(config: Config, output: PathLike | None = None, *, set: Settings = None,
        threads: int | None = None, resume: bool = False, force: bool = False,
        walltime: float | None = None, progress: ProgressChoice = None) -> Run:
    """Simulates one config into the file `output`, and opens it.

    Ctrl-C, or an exception in `progress`, makes a checkpoint and is then raised. So does a batch
    system's SIGTERM or SIGUSR1, as SystemExit(75), unless the script has a handler for it.

    config: the path of a TOML file, or a dict of the same shape.
    output: by default the config file's name with .h5md, in the current folder.
    set: values to lay over the config, such as {"run.time": 50}.
    threads: by default all. It never changes a result.
    resume: carry on from the last checkpoint, if any. A larger run.time extends a run.
    force: replace an existing output, once the new one is whole.
    walltime: after so many seconds, make a checkpoint and return the unfinished run.
    progress: whether to show a line, as by default in a terminal or notebook; or a function, which
        is given a Progress ten times a second.
    """
    source, count = Source(config, set), thread_count(threads)
    if resume and force:
        raise _core.InputError("resume=True carries a run on and force=True starts it again; "
                               "choose one")
    if isinstance(config, Mapping):
        if output is None:
            raise _core.InputError("a config that is a dict needs an output, such as 'gas.h5md'")
        file = path_of(output, "output")
    else:
        file = path_of(source.file.stem + ".h5md" if output is None else output, "output")
        if file.exists() and source.file.exists() and file.samefile(source.file):
            raise _core.InputError("the output would replace the config; name another file")
    finished = watch(lambda job: _core.run(job, source, file, bool(resume), bool(force), count),
                     source, progress, "time {:.6g} of {:g}", walltime,
                     stopped="resume=True carries on")
    result = Run(file)
    if not finished:
        warn(f"stopped by walltime at time {result.time:g}; resume=True carries on")
    return result


def ensemble(config: Config, output: PathLike, *, set: Settings = None, threads: int | None = None,
             force: bool = False, shard: tuple[int, int] = (0, 1), walltime: float | None = None,
             progress: ProgressChoice = None) -> Ensemble:
    """Runs the replicas of every point of a sweep into the folder `output`, and opens it.

    Runs that the folder has are kept, so calling it again finishes what was stopped. Runs that fail
    or are missing give a warning.

    force: do finished runs again, and replace an ensemble of other physics.
    shard: (i, n) runs only share i of n, counting from 0.
    The other arguments are those of `run`.
    """
    source, count = Source(config, set), thread_count(threads)
    folder = path_of(output, "output")
    index, shares = map(operator.index, shard)
    if not 0 <= index < shares <= 10**9:
        raise _core.InputError(f"shard needs (i, n) with i from 0 to n - 1, not {shard}")
    merged = watch(
        lambda job: _core.ensemble(job, source, folder, (index, shares), bool(force), count),
        source, progress, "{:.0f} of {:.0f} runs", walltime, stopped="the same call carries on")
    return Ensemble(os.fsdecode(_core.averages_file(folder)) if merged else folder)


def open(path: PathLike) -> Run | Ensemble:
    """Opens a run's file, finished or not, or an ensemble's folder or ensemble.h5."""
    file = path_of(path, "path")
    return Ensemble(file) if _core.is_ensemble(file) else Run(file)


def table(paths: Iterable[PathLike], since: float | None = None, until: float | None = None) -> Any:
    """A pandas.DataFrame of several runs or ensembles, as `analyze --csv` prints them."""
    if isinstance(paths, str | os.PathLike):
        raise TypeError("paths needs a list of files or folders; `open` takes a single one")
    given = list(paths)
    files = [path_of(path, "paths") for path in given]
    if not files:
        raise _core.InputError("paths is empty")
    points = _core.StoredEnsemble.of_files(files, *span_of(since, until))
    if absent := points.absent_runs():
        warn(absent.rstrip())
    labels = {str(file): str(Path(path).expanduser()) for file, path in zip(files, given)}
    return frame_of(points).replace({"file": labels})


@dataclass(frozen=True)
class Check:
    """What can be known of a config before it is run. Printing it shows what the command does."""

    #: with every default spelt out; of an ensemble's first point
    config: dict[str, Any] = field(repr=False)
    #: impacts, seconds on one core, frames, samples, and bytes of memory and disk
    cost: dict[str, float]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


def check(config: Config, *, set: Settings = None) -> Check:
    """Validates a config, and estimates what it will cost."""
    source = Source(config, set)
    text, cost = watch(lambda job: _core.check(job, source), source)
    return Check(tomllib.loads(text), cost, text)


def bench(config: Config | None = None, *, set: Settings = None, seconds: float = 60,
          threads: int | None = None) -> dict[str, Any]:
    """Times standard gases, or a config, and returns the dict that `bench --json` prints."""
    if config is None and set:
        raise _core.InputError("set changes a config, and none is given")
    if not 0.01 <= seconds < math.inf:
        raise _core.InputError(f"seconds needs a number of at least 0.01, not {seconds}")
    source, count = None if config is None else Source(config, set), thread_count(threads)
    cases: dict[str, Any] = json.loads(watch(lambda job: _core.bench(job, source, seconds, count),
                                             source, stopped="nothing is lost"))
    return cases


def _json_value(value: object) -> Any:
    if plain(value) is value:
        raise TypeError(f"an impact holds numbers, strings, lists and dicts, not {value!r}")
    return plain(value)


def impact(case: PathLike | Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> Any:
    """Solves single impacts, and returns the JSON of the `impact` command, parsed.

    case: a dict as docs/laws.md describes, or the path of a JSON file. A list gives a list.
    """
    if isinstance(case, str | os.PathLike):
        return json.loads(_core.solve_file(path_of(case, "case")))
    if not isinstance(case, Mapping):
        return impact({"cases": list(case)})["cases"]
    return json.loads(_core.solve_cases(json.dumps(dict(case), default=_json_value), "case"))
