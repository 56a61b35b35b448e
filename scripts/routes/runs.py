"""Runs a config unless its result is already there, and analyses it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from generated import Table, config_text
from running import call

STOPPED_EARLY = 75


class Capped(Exception):
    """The run did not end within its wall time."""


@dataclass
class Runner:
    program: Path
    folder: Path
    walltime: float = 3600  # for one run or ensemble

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.toml"

    def summary(self, name: str, config: Table, reuse: bool = True) -> dict[str, Any]:
        """Of the run, or of the ensemble's only point. It is always analysed afresh."""
        path, text = self.path(name), config_text(config)
        command = "ensemble" if "ensemble" in config else "run"
        output = self.folder / (name if command == "ensemble" else f"{name}.h5md")
        ending = self.folder / f"{name}.ending"
        capped = f"capped at {self.walltime:g} s"
        same = reuse and ending.exists() and path.exists() and path.read_text() == text
        known = ending.read_text() if same else ""
        if known == capped:
            raise Capped
        if known != "finished" or not output.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            ending.unlink(missing_ok=True)
            if output.is_dir():
                shutil.rmtree(output)
            path.write_text(text)
            try:
                self.call(command, path, "-o", output, "--force", "--quiet", "--threads", 1,
                          "--walltime", self.walltime)
            except Capped:
                ending.write_text(capped)
                raise
            ending.write_text("finished")
        found = json.loads(self.call("analyze", output, "--json"))
        return dict(found["points"][0] if command == "ensemble" else found)

    def call(self, *arguments: object) -> str:
        ending = call(self.program, None, *arguments)
        if ending.status == STOPPED_EARLY:
            raise Capped
        return ending.succeeded().output
