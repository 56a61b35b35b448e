"""Restitution from the contact itself: a Hertzian spring with a dashpot, which never pulls.

The equation is solved at each impact's true speed, so nothing here assumes how the result scales.
"""

from functools import cache

import numpy as np
from scipy.integrate import solve_ivp
from scipy.optimize import brentq

from .config import Table
from .geometry import Array


def rebound(speed: float, viscosity: float) -> float:
    """The share of `speed` with which the bodies part, when the force between them vanishes."""
    def load(_: float, state: Array) -> float:
        return float(state[0] + viscosity * state[1])

    def rate(time: float, state: Array) -> list[float]:
        return [state[1], -np.sqrt(max(state[0], 0)) * load(time, state)]

    setattr(load, "terminal", True)
    lasts = speed**-0.2  # about as long as an elastic contact
    contact = solve_ivp(rate, (0, 10 * lasts), [0, speed], "DOP853", events=load, rtol=1e-13,
                        atol=1e-22 * speed, first_step=1e-12 * lasts)
    return float(-contact.y_events[0][0][1] / speed)


@cache
def viscosity_for(restitution: float, speed: float) -> float:
    return float(np.exp(brentq(lambda x: rebound(speed, np.exp(x)) - restitution, -20, 10,
                               xtol=1e-14)))


def restitution_of(law: Table, speed: float) -> float:
    stated = float(law.get("restitution", 1))
    if law.get("restitution_speed", "none") == "none" or stated in (0, 1):
        return stated
    return rebound(speed, viscosity_for(stated, law["restitution_speed"]))
