"""Python's values as the TOML and KEY=VALUE settings that the library reads."""

import json
import math
import operator
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from . import _core

PathLike: TypeAlias = str | os.PathLike[str]
Config: TypeAlias = PathLike | Mapping[str, Any]
Settings: TypeAlias = Mapping[str, Any] | None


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


def source_of(config: Config, settings: Settings) -> _core.ConfigSource:
    if not isinstance(settings, Mapping | None):
        raise TypeError(f"set needs a dict such as {{'run.time': 50}}, not {settings!r}")
    overrides = [line for key, value in (settings or {}).items()
                 for line in _lines(str(key), value)]
    if isinstance(config, Mapping):
        lines = [line for key, value in config.items() for line in _lines(_key_text(key), value)]
        return _core.ConfigSource(Path(), "\n".join(lines) + "\n", overrides)
    return _core.ConfigSource(path_of(config, "config", "a path or a dict"), None, overrides)


def path_of(path: PathLike, name: str, wanted: str = "a path") -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"{name} needs {wanted}, not {path!r}")
    if not os.fspath(path) or "\0" in os.fspath(path):
        raise _core.InputError(f"{name} needs {wanted}, not {path!r}")
    return Path(path).expanduser()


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
