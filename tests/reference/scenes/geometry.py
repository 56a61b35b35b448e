"""Vectors. Many functions take a stack of them, with one row for each of several times."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

AXES: Array = np.eye(3)


def in_space(vector: Any) -> Array:
    """A list of two or three numbers, as three."""
    return np.array([*vector, 0.0][:3], dtype=float)


def cross_matrix(r: Array) -> Array:
    return np.array([[0, -r[2], r[1]], [r[2], 0, -r[0]], [-r[1], r[0], 0]])


def dot(a: Array, b: Array) -> Array:
    products: Array = np.einsum("ti,ti->t", a, b)
    return products


def closest_points(p: Array, d: Array, q: Array, e: Array) -> tuple[Array, Array]:
    """The shares s and u, from 0 to 1, that bring p + s d and q + u e closest."""
    def share(length: Array, whole: Array) -> Array:
        return np.clip(np.divide(length, whole, out=np.zeros_like(length), where=whole > 1e-14),
                       0, 1)

    dd, de, ee, dr, er = dot(d, d), dot(d, e), dot(e, e), dot(d, p - q), dot(e, p - q)
    s = share(de * er - ee * dr, dd * ee - de * de)
    s = share(de * share(de * s + er, ee) - dr, dd)
    return s, share(de * s + er, ee)
