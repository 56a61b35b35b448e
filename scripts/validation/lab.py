"""Runs the program, and judges what it measures."""

import json
import math
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
from generated import toml_text

from .references import Sampled

Settings = dict[str, Any]

STANDARD_ERRORS = 4
ADDED_ERRORS = 3  # to a tolerance
PERIODIC: Settings = {"box.boundary": "periodic"}
SLAB: Settings = {"box.boundary": ["periodic", "periodic", "wall"]}


@dataclass
class Row:
    """One comparison. Without a relative `tolerance`, it must hold within STANDARD_ERRORS."""

    name: str
    measured: float
    error: float
    reference: float
    tolerance: float | None = None  # for what the reference's theory or gas leaves out
    strict: bool = False  # even a quick run must meet the tolerance
    reference_error: float = 0
    noisy: bool = False  # even a full run is too short to resolve the tolerance

    @property
    def combined_error(self) -> float:
        return math.hypot(self.error, self.reference_error)

    def allowed(self, quick: bool) -> float:
        """A quick run is too short to resolve a tolerance, so its noise adds in quadrature."""
        if self.tolerance is None:
            return STANDARD_ERRORS * self.combined_error
        error = self.combined_error if self.noisy and not quick else self.reference_error
        tolerated = self.tolerance * abs(self.reference) + ADDED_ERRORS * error
        if quick and not self.strict:
            return math.hypot(tolerated, STANDARD_ERRORS * self.error)
        return tolerated

    def passes(self, quick: bool) -> bool:
        return abs(self.measured - self.reference) <= self.allowed(quick)

    def cells(self) -> list[str]:
        places = max(0, 1 - math.floor(math.log10(self.error)))
        reference = f"{self.reference:.{places}f}"
        if round(self.reference_error, places):
            reference += f" ± {self.reference_error:.{places}f}"
        difference = self.measured - self.reference
        if self.tolerance is None:
            verdict = [f"{difference / self.combined_error:+.1f} σ", f"{STANDARD_ERRORS} σ"]
        else:
            share = self.allowed(quick=False) / abs(self.reference)
            verdict = [f"{difference / self.reference:+.2%}", f"{round(100 * share, 1):g}%"]
        return [self.name, f"{self.measured:.{places}f} ± {self.error:.{places}f}", reference,
                *verdict]


class Bound(Row):
    """A value that must stay below a limit, or above it."""

    def __init__(self, name: str, measured: float, limit: float, below: bool = True) -> None:
        super().__init__(name, measured, 0, limit)
        self.below = below

    def passes(self, quick: bool) -> bool:
        return self.measured < self.reference if self.below else self.measured > self.reference

    def cells(self) -> list[str]:
        return [self.name, f"{self.measured:.2g}", "", "",
                f"{'under' if self.below else 'over'} {self.reference:g}"]


def compare(name: str, estimate: dict[str, float], reference: float | Sampled,
            tolerance: float | None = None, scale: float = 1) -> Row:
    """A row for one of the estimates of `analyze`, multiplied by `scale`."""
    value, error = reference if isinstance(reference, Sampled) else (reference, 0)
    return Row(name, estimate["mean"] * scale, estimate["error"] * scale, value, tolerance,
               reference_error=error)


def against(name: str, estimate: dict[str, float], other: dict[str, float], scale: float = 1,
            other_scale: float = 1) -> Row:
    """A row for two estimates of one truth, once each is multiplied by its scale."""
    return Row(name, scale * estimate["mean"], abs(scale) * estimate["error"],
               other_scale * other["mean"], reference_error=abs(other_scale) * other["error"])


def pooled(estimates: list[dict[str, float]]) -> dict[str, float]:
    """The mean of equally long runs with different seeds."""
    return {"mean": math.fsum(one["mean"] for one in estimates) / len(estimates),
            "error": math.hypot(*(one["error"] for one in estimates)) / len(estimates)}


def spheres(count: int, name: str = "sphere", **keys: Any) -> Settings:
    keys = {"shape": "sphere", "count": count, **keys}
    return {f"species.{name}.{key}": value for key, value in keys.items()}


def rods(count: int, **keys: Any) -> Settings:
    return spheres(count, "rotor", shape="rotor", **keys)


def span(time: float, equilibration: float = 0, samples: int = 200) -> Settings:
    """A run that is averaged over `time`."""
    return {"run.time": equilibration + time, "run.equilibration": equilibration,
            "output.sample_interval": time / samples,
            "output.snapshot_interval": equilibration + time}


@dataclass
class Lab:
    program: Path
    folder: Path
    quick: bool = False
    threads: int | None = None

    def pick(self, full: Any, quick: Any) -> Any:
        return quick if self.quick else full

    def run(self, settings: Settings) -> Any:
        """Simulates a config, given by dotted keys, and returns what `analyze --json` says."""
        config = self.folder / "case.toml"
        lines = [f"{key} = {toml_text(value)}\n" for key, value in settings.items()]
        config.write_text("".join(lines), encoding="utf-8")
        return self.run_file(config)

    def run_file(self, config: Path, *options: str) -> Any:
        output = str(self.folder / "case.h5md")
        threads = ["--threads", str(self.threads)] if self.threads else []
        self._call("run", str(config), "-o", output, "--force", "--quiet", *threads, *options)
        return json.loads(self._call("analyze", output, "--json"))

    def read(self, path: str) -> Any:
        """A dataset of the last run."""
        with h5py.File(self.folder / "case.h5md") as file:
            return file[path][()]

    def box(self) -> Any:
        """The size of the last run's box."""
        with h5py.File(self.folder / "case.h5md") as file:
            return file["parameters"].attrs["box_size"]

    def _call(self, *arguments: str) -> str:
        done = subprocess.run([self.program, *arguments], capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"rotorgas {arguments[0]} failed: {done.stderr.strip()}")
        return done.stdout
