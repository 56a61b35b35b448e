"""Quantities recomputed from the frames of the last run, for default rotors and spheres."""

from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from .lab import Lab

# Of a rotor, across its axis and about it.
INERTIA = 0.35
AXIAL_INERTIA = 0.1


def energies(lab: Lab, species: str) -> tuple[Any, Any]:
    """Each smooth body's energy of translation and of rotation, by frame."""
    moving, spinning = ((lab.read(f"bodies/{species}/{name}")**2).sum(axis=2) / 2
                        for name in ("velocity", "angular_velocity"))
    return moving, INERTIA * spinning


def deepest_overlap(lab: Lab) -> float:
    """Among the rotors and spheres of every frame of a periodic box."""
    centres, axes = (lab.read(f"bodies/rotor/{name}") for name in ("position", "axis"))
    balls = lab.read("bodies/sphere/position")
    size = lab.box()
    # Wrapped twice, since a tiny negative number wraps to the size itself.
    frames = np.concatenate([centres + axes / 2, centres - axes / 2, balls], axis=1) % size % size
    nearest = min(cKDTree(ends, boxsize=size).query(ends, k=2)[0][:, 1].min() for ends in frames)
    return max(0.0, float(1 - nearest))
