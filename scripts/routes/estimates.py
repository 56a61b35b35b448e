"""The estimates of a summary, by their dotted names."""

import math
from dataclasses import dataclass
from typing import Any

# Its error is the size of the noise that it is judged against, so it has no truth to cover.
DIAGNOSTICS = {"cooling_misfit"}


@dataclass(frozen=True)
class Estimate:
    mean: float = math.nan
    error: float = math.nan
    reason: str = ""  # why it is withheld

    @property
    def given(self) -> bool:
        return not self.reason

    @property
    def exact(self) -> bool:
        """Whether the error is only round-off. The units must be near the gas's own."""
        return self.error <= 1e-9 * abs(self.mean) + 1e-13

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.mean * factor, self.error * abs(factor), self.reason)

    def plus(self, term: float) -> "Estimate":
        return Estimate(self.mean + term, self.error, self.reason)


Estimates = dict[str, Estimate]


def estimates_in(tree: Any, path: tuple[str, ...] = ()) -> Estimates:
    if not isinstance(tree, dict) or DIAGNOSTICS.intersection(path):
        return {}
    if "mean" not in tree:
        return {name: estimate for key, branch in tree.items()
                for name, estimate in estimates_in(branch, (*path, key)).items()}
    if tree["mean"] is None:
        return {".".join(path): Estimate(reason=tree["reason"])}
    return {".".join(path): Estimate(tree["mean"], tree["error"])}


def kind_of(name: str) -> str:
    """The name without its species, face or axes."""
    words = name.split(".")
    if words[0] == "species":
        return words[2]
    if words[0] == "distributions":
        return words[-1]
    if words[0] == "pressure_tensor":
        return "normal_stress" if words[1][0] == words[1][1] else "shear_stress"
    return words[0]
