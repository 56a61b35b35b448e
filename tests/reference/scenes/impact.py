"""The impulse of each law, as docs/laws.md defines it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .config import Table
from .gaps import Gap
from .geometry import Array
from .viscoelastic import restitution_of


@dataclass(frozen=True)
class Contact:
    """Velocities are the first body's against the second, and an impulse acts on the first."""

    normal: Array
    passing: Array  # the velocity of the surfaces
    mobility: Array  # how an impulse changes that
    centres_passing: Array
    reduced_mass: float

    def across(self, vector: Array) -> Array:
        return vector - (vector @ self.normal) * self.normal


def stopping_impulse(contact: Contact) -> float:
    """The normal impulse that would just end the approach."""
    n = contact.normal
    return float(-(contact.passing @ n) / (n @ contact.mobility @ n))


def bounce(contact: Contact, law: Table) -> float:
    """The normal impulse without friction. Only here does the restitution enter."""
    speed = float(-contact.passing @ contact.normal)
    return (1 + restitution_of(law, speed)) * stopping_impulse(contact)


def smooth(contact: Contact, law: Table) -> Array:
    return bounce(contact, law) * contact.normal


def sticky(contact: Contact, law: Table) -> Array:
    n, mobility = contact.normal, contact.mobility
    sideways = -law["stickiness"] * contact.reduced_mass * contact.across(contact.centres_passing)
    # A normal impulse undoes what that one does to the normal speed.
    undoing = -(n @ mobility @ sideways) / (n @ mobility @ n)
    impulse: Array = sideways + (bounce(contact, law) + undoing) * n
    return impulse


def rough(contact: Contact, law: Table) -> Array:
    n = contact.normal
    sticking = -np.linalg.solve(contact.mobility, contact.passing) - stopping_impulse(contact) * n
    share = 1 + law["tangential_restitution"]
    if "friction" in law:
        excess = np.linalg.norm(contact.across(sticking)) - law["friction"] * (sticking @ n)
        if excess > 0:
            share = min(share, law["friction"] * bounce(contact, law) / excess)
    impulse: Array = bounce(contact, law) * n + share * sticking
    return impulse


LAWS: dict[str, Callable[[Contact, Table], Array]] = {
    "smooth": smooth, "sticky": sticky, "rough": rough}


def strike(gap: Gap, time: float) -> None:
    """The gap's bodies must have been moved to this time."""
    instant = np.array([time])
    motions = [body.at(instant) for body in gap.bodies]
    approach = gap.approach(motions, instant)
    sides = list(zip(gap.bodies, (lever[0] for lever in approach.levers), (1, -1)))
    yielding = sum(body.inverse_mass for body in gap.bodies)
    contact = Contact(
        normal=approach.normal[0],
        passing=approach.passing(motions)[0],
        mobility=np.sum([body.mobility(lever) for body, lever, _ in sides], axis=0),
        centres_passing=sum(sign * body.velocity for body, _, sign in sides) - approach.frame[0],
        reduced_mass=1 / yielding if yielding else np.inf)
    # Where no centre can give way, friction could lock the bodies, so there is none.
    is_held = all(body.held for body in gap.bodies)
    impulse = LAWS["smooth" if is_held else gap.law.get("law", "smooth")](contact, gap.law)
    for body, lever, sign in sides:
        body.push(sign * impulse, lever)
