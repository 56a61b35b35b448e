"""What the tests of starts share: the gas that a run began with, from its own file."""

import tomllib

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

BARE = "run.time = 1e-3\n"


def bodies(run, name, frame=0):
    """One species' arrays, with its unwrapped positions as "path"."""
    with h5py.File(run) as file:
        group = file["bodies"][name.replace("%", "%25").replace("/", "%2F")]
        found = {key: data[frame] if key != "scale" else data[:] for key, data in group.items()}
        size = np.diag(file["particles/trajectory/box/edges/value"][0])
    path = found.get("unwrapped_position", found["position"] + found.get("image", 0) * size)
    return {**found, "path": path}


def config_of(run):
    with h5py.File(run) as file:
        return tomllib.loads(file["parameters/config"].asstr()[()])


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]


def checked(rotorgas, config, *pairs):
    """The resolved config that `check` prints, for a config's text or path."""
    path = rotorgas.write("checked.toml", config) if isinstance(config, str) else config
    return tomllib.loads(rotorgas("check", path, *settings(*pairs)).stdout)


def refusal(rotorgas, config, source, *pairs):
    path = rotorgas.write("gas.toml", config) if isinstance(config, str) else config
    options = settings(*[f"initial.from={source}"] * (source is not None), *pairs)
    return rotorgas("check", path, *options, status=2, timeout=60).stderr


def spheres_of(kind):
    """The places, radii and masses of a resolved species' spheres, with its axis along z."""
    if kind["shape"] == "cluster":
        return [np.array([part[key] for part in kind["spheres"]])
                for key in ("position", "radius", "mass")]
    if kind["shape"] == "rotor":
        return [np.array([[0, 0, kind["bond_length"]], [0, 0, 0]]),
                *(np.broadcast_to(kind[key], 2) for key in ("end_radius", "end_mass"))]
    return [np.zeros((1, 3)), np.array([kind["radius"]]), np.array([kind["mass"]])]


def inertia_of(kind, flat):
    """A resolved species' tensor, worked out here from its keys."""
    places, radii, masses = spheres_of(kind)
    own = (0.5 if flat else 0.4) * (kind.get("ends") != "point") * masses @ radii**2
    arms = places - masses @ places / masses.sum()
    tensor = (own + masses @ (arms**2).sum(axis=1)) * np.eye(3) - (masses * arms.T) @ arms
    if kind["shape"] == "capsule":
        mass, radius, length = kind["mass"], kind["radius"], kind["length"]
        tube = mass * length / (length + 4 * radius / 3)
        caps = mass - tube
        across = (tube * (length**2 / 12 + radius**2 / 4)
                  + caps * (0.4 * radius**2 + length**2 / 4 + 3 * length * radius / 8))
        tensor = np.diag([across, across, (0.5 * tube + 0.4 * caps) * radius**2])
    given = np.array(kind.get("inertia", []), float)
    if given.size == 1:
        whole = flat or kind["shape"] == "sphere"
        return np.diag([given, given, given if whole else tensor[2, 2]])
    return np.diag(given[[0, 0, 1]]) if given.size == 2 else given if given.size else tensor


def starting_energies(run):
    """The energies of translation and of rotation in a run's first frame."""
    config = config_of(run)
    moving = turning = 0
    for name, kind in config["species"].items():
        if kind["count"] == 0:
            continue
        state = bodies(run, name)
        spin = state["angular_velocity"]
        tensor = inertia_of(kind, config["box"].get("dimensions") == 2)
        moving += spheres_of(kind)[2].sum() * (state["velocity"]**2).sum() / 2
        if "orientation" in state:
            spin = Rotation.from_quat(np.roll(state["orientation"], -1, axis=1)).inv().apply(spin)
        elif "axis" in state:
            along = (spin * state["axis"]).sum(axis=1)
            spin = np.c_[np.linalg.norm(np.cross(spin, state["axis"]), axis=1), 0 * along, along]
        turning += np.einsum("ni,ij,nj", spin, tensor, spin) / 2
    return moving, turning
