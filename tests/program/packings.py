"""A run's first frame worked out again in NumPy: its gaps, masses and energies."""

import h5py
import numpy as np
from scipy.spatial.transform import Rotation
from starting import bodies, config_of, inertia_of, spheres_of

CHAIN = ", ".join(f"{{position=[{0.6 * k}, {0.2 * (k % 2)}, 0], radius=0.4, mass=1}}"
                  for k in range(10))
BENT = ("{position=[0, 0, 0], radius=0.5, mass=2}, {position=[0.6, 0, 0], radius=0.3, mass=1}, "
        "{position=[0, 0.5, 0], radius=0.4, mass=1}")
SHAPES = {
    "sphere": 'shape = "sphere"',
    "rotor": 'shape = "rotor"\nend_radius = [0.5, 0.4]\nend_mass = [2, 1]\nbond_length = 0.6',
    "capsule": 'shape = "capsule"\nlength = 1.5',
    "bent": f'shape = "cluster"\nspheres = [{BENT}]',
    "rod": 'shape = "capsule"\nlength = 9',
    "chain": f'shape = "cluster"\nspheres = [{CHAIN}]'}


def state_of(run, name, frame=0):
    """One species' arrays, with a "scale" and a "mass" for each body."""
    config = config_of(run)
    kind = config["species"][name]
    state = bodies(run, name, frame)
    scale = state.setdefault("scale", np.ones(kind["count"]))
    equal = kind.get("size_spread", {}).get("mass") == "equal"
    power = 0 if equal else config["box"].get("dimensions", 3)
    return {**state, "mass": spheres_of(kind)[2].sum() * scale**power}


def segments_of(kind, state):
    """The centre, half axis and radius of each part, body by body."""
    scale, position = state["scale"], state["position"]
    if kind["shape"] == "capsule":
        return [(position, state["axis"] * scale[:, None] * kind["length"] / 2,
                 scale * kind["radius"])]
    places, radii, masses = spheres_of(kind)
    parts = []
    for arm, radius in zip(places - masses @ places / masses.sum(), radii):
        if "orientation" in state:
            offset = Rotation.from_quat(np.roll(state["orientation"], -1, axis=1)).apply(arm)
        else:
            offset = state.get("axis", 0 * position) * arm[2]
        parts.append((position + offset * scale[:, None], 0 * position, scale * radius))
    return parts


def segment_distances(apart, first, second):
    """From the segment ±first to each segment apart ± second."""
    def along(half, point):
        return np.clip((half * point).sum(-1) / np.maximum((half**2).sum(-1), 1e-300), -1, 1)

    normal = np.cross(first, second)
    s = (np.cross(apart, second) * normal).sum(-1) / np.maximum((normal**2).sum(-1), 1e-300)
    t = along(second, np.clip(s, -1, 1)[:, None] * first - apart)
    nearest = apart + t[:, None] * second
    return np.linalg.norm(nearest - along(first, nearest)[:, None] * first, axis=-1)


def least_gap(run):
    """Between any two bodies, or a body and a still wall, by testing all pairs."""
    config = config_of(run)
    parts, owners = [], []
    for s, (name, kind) in enumerate(config["species"].items()):
        own = segments_of(kind, state_of(run, name))
        parts += own
        owners += [np.arange(kind["count"]) + 10**6 * s] * len(own)
    centres, halves, radii = map(np.concatenate, zip(*parts))
    owners = np.concatenate(owners)
    walled = np.array([word == "wall" for word in config["box"]["boundary"]] + [False])[:3]
    size = np.array(config["box"]["size"] + [1])[:3]
    if config["initial"].get("own_boxes"):
        with h5py.File(run) as file:
            size = file["box/size"][0]
    room = np.minimum(centres, size - centres) - np.abs(halves) - radii[:, None]
    least = room[:, walled].min(initial=np.inf)
    for i in range(len(centres) - 1):
        others = i + 1 + np.flatnonzero(owners[i + 1:] != owners[i])
        apart = centres[others] - centres[i]
        apart -= size * np.round(apart / size) * ~walled
        gaps = segment_distances(apart, halves[i], halves[others]) - radii[others] - radii[i]
        least = gaps.min(initial=least)
    return least


def energies_of(run, name):
    """Each body's energy of translation, and of rotation."""
    config = config_of(run)
    kind, state = config["species"][name], state_of(run, name)
    spin = state["angular_velocity"]
    flat = config["box"].get("dimensions") == 2
    if "orientation" in state:
        spin = Rotation.from_quat(np.roll(state["orientation"], -1, axis=1)).inv().apply(spin)
    elif "axis" in state:
        along = (spin * state["axis"]).sum(axis=1)
        spin = np.c_[np.linalg.norm(np.cross(spin, state["axis"]), axis=1), 0 * along, along]
    factor = state["mass"] / spheres_of(kind)[2].sum() * state["scale"]**2
    return (state["mass"] * (state["velocity"]**2).sum(axis=1) / 2,
            factor * np.einsum("ni,ij,nj->n", spin, inertia_of(kind, flat), spin) / 2)
