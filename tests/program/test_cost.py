"""What `check` foresees is within a small factor of what a run takes, or it says so."""

import itertools
import math
import re

import pytest
from conftest import ROOT

PERIODIC = 'box.boundary = "periodic"\n'


def crystal(packing):
    """108 spheres on an fcc lattice, placed by hand."""
    cell = (4 * math.pi / 6 / packing)**(1 / 3)
    text = (f'{PERIODIC}box.size = {3 * cell}\nspecies.a.shape = "sphere"\nrun.time = 0.1\n'
            "initial.redraw_velocities = true\n")
    for site in itertools.product(range(6), repeat=3):
        if sum(site) % 2 == 0:
            text += f'[[body]]\nspecies = "a"\nposition = {[(k + 0.5) * cell / 2 for k in site]}\n'
    return text


def rough_floor():
    """Most of the surface of its spheres lies in each other, or under the floor."""
    text = ('box = {size = [8, 8, 6], boundary = ["periodic", "periodic", "wall"]}\n'
            'species.a = {shape = "sphere", count = 10}\n'
            'species.floor = {shape = "sphere", fixed = true}\nrun.time = 200\n')
    for x, y in itertools.product(range(16), repeat=2):
        text += f'[[body]]\nspecies = "floor"\nposition = [{x / 2}, {y / 2}, 0]\n'
    return text


def spheres(count, packing, time, kinds=1):
    species = "".join(f'species.s{k} = {{shape = "sphere", count = {count}}}\n'
                      for k in range(kinds))
    return f"{PERIODIC}box.packing_fraction = {packing}\n{species}run.time = {time}\n"


GASES = {
    "light end": (ROOT / "tests/cases/statistics/light-end.toml").read_text()
    .replace("time = 1", "time = 0.1"),
    "crystal": crystal(0.62),
    "dense crystal": crystal(0.739),
    "glass": spheres(200, 0.6, 2),
    "tight slit": 'box = {size = [15, 15, 1.002], boundary = ["periodic", "periodic", "wall"]}\n'
                  'species.a = {shape = "sphere", count = 20}\nrun.time = 1\n',
    "circle": 'box = {dimensions = 2, size = 20, container = "circle"}\n'
              'species.a = {shape = "sphere", count = 5}\nrun.time = 500\n',
    "porous": f'{PERIODIC}box.size = 14\nspecies.a = {{shape = "sphere", count = 5}}\n'
              'species.post = {shape = "sphere", count = 500, fixed = true}\nrun.time = 200\n',
    "rough floor": rough_floor(),
}


@pytest.mark.parametrize("name", GASES)
def test_impacts_are_foreseen(rotorgas, name):
    summary = rotorgas.json("analyze", rotorgas.simulate(GASES[name]), "--json")
    foreseen = re.search(r"# impacts +about (\S+)\n", rotorgas("check", "run.toml").stdout)
    assert 0.5 < float(foreseen[1]) / (summary["impacts"] + summary["wall_impacts"]) < 2


def test_it_says_when_it_cannot_tell(rotorgas):
    config = rotorgas.write("sticky.toml", spheres(50, 0.2, 1) + 'impact.law = "sticky"\n')
    assert "cannot tell: the sticky law" in rotorgas("check", config).stdout


@pytest.mark.parametrize("gas", [
    spheres(30, 0.2, 50) + "output = {sample_interval = 0.025, snapshot_interval = 0}",
    spheres(10, 0.2, 2, kinds=25) + "output = {sample_interval = 0.01, snapshot_interval = 0}",
    spheres(300, 0.2, 1),
], ids=["samples", "species", "frames"])
def test_disk_is_foreseen(rotorgas, gas):
    size = rotorgas.simulate(gas).stat().st_size
    number, unit = re.search(r"# disk +about (\S+) (.)B",
                             rotorgas("check", "run.toml").stdout).groups()
    assert 0.6 < float(number) * {"k": 1e3, "M": 1e6}[unit] / size < 2
