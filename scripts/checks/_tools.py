"""Runs the tools that build and install."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from running import Failed

SYSTEM_PYTHON = "/usr/bin/python3"


def tool(*command: object, folder: Path | None = None, quietly: bool = False,
         variables: dict[str, str] | None = None) -> None:
    """Runs a command that must succeed. A quiet one shows the end of its output only if not."""
    words = list(map(str, command))
    try:
        done = subprocess.run(words, cwd=folder, env=os.environ | (variables or {}), check=False,
                              stdout=subprocess.PIPE if quietly else None,
                              stderr=subprocess.STDOUT if quietly else None, errors="replace")
    except FileNotFoundError as lack:
        raise Failed(f"{lack.filename} is missing") from None
    if done.returncode != 0:
        raise Failed("\n".join([shlex.join(words), *(done.stdout or "").splitlines()[-40:]]))


def conda() -> str:
    """The variables name it in a shell that has the tool as a function."""
    for path in (shutil.which("micromamba"), shutil.which("mamba"), shutil.which("conda"),
                 os.environ.get("MAMBA_EXE"), os.environ.get("CONDA_EXE")):
        if path:
            return path
    raise Failed("no micromamba, mamba or conda is on the PATH")


def new_environment(prefix: Path, *arguments: str) -> None:
    """From conda-forge, after any channel that the arguments name."""
    tool(conda(), "create", "--yes", "--prefix", prefix, "--override-channels", *arguments,
         "-c", "conda-forge", quietly=True)
