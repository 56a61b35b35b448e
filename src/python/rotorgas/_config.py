"""Python's values as the TOML and KEY=VALUE settings that the library reads."""

import contextlib
import json
import math
import operator
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from . import _core

PathLike: TypeAlias = str | os.PathLike[str]
Config: TypeAlias = PathLike | Mapping[str, Any]
Settings: TypeAlias = Mapping[str, Any] | None

_DICT = "<dict>"


def plain(value: Any) -> Any:
    """NumPy's and pandas' numbers and arrays, ranges and paths as Python's own types."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range | tuple):
        return list(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def _key_text(key: object) -> str:
    if not isinstance(key, str):
        raise TypeError(f"the keys of a config are strings, and {key!r} is not")
    return key if key.isascii() and key.isidentifier() else _quoted(key)


def _value_text(value: Any, key: str) -> str:
    value = plain(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return repr(float(value) if isinstance(value, float) else int(value))
    if isinstance(value, str):
        return _quoted(value)
    if isinstance(value, list):
        return "[" + ", ".join(_value_text(item, key) for item in value) + "]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key_text(name)} = {_value_text(item, key)}"
                               for name, item in value.items()) + "}"
    raise TypeError(f"{key}: a config holds numbers, strings, lists and dicts, not {value!r}")


def _lines(key: str, value: Any) -> Iterator[str]:
    """KEY=VALUE for each value inside `value`, in order, which inline tables would not keep."""
    if isinstance(value, Mapping) and value and not key.startswith("sweep."):
        for name, item in value.items():
            yield from _lines(f"{key}.{_key_text(name)}", item)
    else:
        yield f"{key}={_value_text(value, key)}"


def overrides(settings: Settings) -> list[str]:
    """A dict of dotted keys, as KEY=VALUE."""
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"set needs a dict such as {{'run.time': 50}}, not {settings!r}")
    return [line for key, value in (settings or {}).items() for line in _lines(str(key), value)]


def _absolute(path: Path) -> Path:
    with contextlib.suppress(FileNotFoundError):  # the current folder has been removed
        return path.absolute()
    return path


def path_of(path: PathLike, name: str, wanted: str = "a path") -> Path:
    """Absolute, since the current folder may change while a call lasts or a result lives."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{name} needs {wanted}, not {path!r}")
    if not os.fspath(path) or "\0" in os.fspath(path):
        raise _core.InputError(f"{name} needs {wanted}, not {path!r}")
    return _absolute(Path(path).expanduser())


def _settled(key: str, value: Any, folder: Path) -> Any:
    """A setting, with any start made absolute: here if it is here, and else in `folder`."""
    if isinstance(value, Mapping):
        return {name: _settled(f"{key}.{name}", item, folder) for name, item in value.items()}
    if key != "initial.from" or not isinstance(value, str | os.PathLike):
        return value
    return _absolute(Path(value)) if os.path.exists(value) else folder / value


class Source(_core.ConfigSource):
    """A config and its settings, whose relative paths are tied to the current folder."""

    def __init__(self, config: Config, settings: Settings) -> None:
        if isinstance(config, Mapping):
            self.file = _absolute(Path(_DICT))
            text = "".join(f"{line}\n" for key, value in config.items()
                           for line in _lines(_key_text(key), value))
        else:
            self.file, text = path_of(config, "config", "a path or a dict"), None
        if isinstance(settings, Mapping):
            settings = {key: _settled(str(key), value, self.file.parent)
                        for key, value in settings.items()}
        super().__init__(self.file, text, overrides(settings))

    def worded(self, message: str) -> str:
        """A message of the library's, without the file and line that it takes a dict to have."""
        if self.file.name != _DICT:
            return message
        name = os.fsencode(self.file).decode(errors="replace")
        return re.sub(re.escape(name) + r"(, line \d+)?", "config", message)


def span_of(since: float | None, until: float | None) -> tuple[float | None, float | None]:
    for name, time in (("since", since), ("until", until)):
        if time is not None and not 0 <= time < math.inf:
            raise _core.InputError(f"{name} needs a time of at least 0, not {time}")
    return since, until


def thread_count(threads: int | None) -> int:
    """As the bindings take it, with 0 for all."""
    if threads is None:
        return 0
    if not 1 <= operator.index(threads) <= 4096:
        raise _core.InputError(f"threads needs a whole number from 1 to 4096, not {threads}")
    return int(threads)
