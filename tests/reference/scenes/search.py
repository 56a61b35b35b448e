"""Finds the next impact, by sampling every gap densely and refining with Brent's method."""

import numpy as np
from scipy.optimize import brentq

from .body import LOOKAHEAD, Body, Motion
from .config import SceneError
from .gaps import Gap
from .geometry import Array

# The first samples crowd together, since a pair may meet again just after an impact.
AGES: Array = np.concatenate([[0], np.geomspace(1e-9, LOOKAHEAD / 400, 20, endpoint=False),
                              np.linspace(LOOKAHEAD / 400, LOOKAHEAD, 400)])
NEAR = 1e-2  # no wider gap closes between two samples


def closing_time(gap: Gap, motions: list[Motion], times: Array) -> float:
    """The first time at which the gap closes, or infinity if that is after the last sample."""
    def exactly(time: float) -> tuple[float, float]:
        instant = np.array([time])
        states = [body.at(instant) for body in gap.bodies]
        approach = gap.approach(states, instant)
        return approach.width[0], approach.opening(states)[0]

    sampled = gap.approach(motions, times)
    width = sampled.width
    if width.min() > NEAR:
        return np.inf
    if width[0] < -1e-10:
        raise SceneError(f"bodies overlap by {-width[0]:.1e} at the time {times[0]}")
    opening = sampled.opening(motions)
    if width[0] < 1e-13 and opening[0] < -1e-9:  # they touch already, as in Newton's cradle
        return float(times[0])
    # A graze may open again before the next sample, so each narrowest point is looked at too.
    narrowest = (opening[:-1] < 0) & (opening[1:] > 0) & (width[:-1] < NEAR)
    for k in np.flatnonzero((width[:-1] > 0) & ((width[1:] < 0) | narrowest)):
        end = times[k + 1]
        if width[k + 1] >= 0:
            end = brentq(lambda time: exactly(time)[1], times[k], end, xtol=1e-16)
        if exactly(end)[0] < 0:
            return float(brentq(lambda time: exactly(time)[0], times[k], end, xtol=1e-18))
    return np.inf


def next_impact(bodies: list[Body], gaps: list[Gap], now: float) -> tuple[float, Gap] | None:
    """The first within LOOKAHEAD, if there is one."""
    times = now + AGES
    motions = {body: body.at(times) for body in bodies}
    closings = [closing_time(gap, [motions[body] for body in gap.bodies], times) for gap in gaps]
    first = min(closings, default=np.inf)
    return (first, gaps[closings.index(first)]) if first < np.inf else None
