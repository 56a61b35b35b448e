"""What large clusters and long rods cost, and what is said of their overlaps."""

import itertools
import re
import subprocess
import sys

import pytest

# A child's peak memory starts from its parent's, so a small process stands between.
PEAK = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")


def block(*sides):
    places = itertools.product(*map(range, sides))
    spheres = ", ".join(f"{{position = {list(place)}}}" for place in places)
    return f"shape = 'cluster', spheres = [{spheres}]"


@pytest.mark.parametrize("shape, packing, count", [
    (block(8, 8, 4), 0.1, 10000), (block(50, 1, 1), 0.01, 10000),
    ("shape = 'capsule', length = 40", 0.03, 30000)], ids=["blocks", "chains", "rods"])
def test_the_memory_of_more_bodies_is_estimated_within_a_factor_of_two(
        rotorgas, shape, packing, count):
    def estimate_and_peak(bodies):
        (rotorgas.folder / "gas.toml").write_text(
            f"box = {{packing_fraction = {packing}, boundary = 'periodic'}}\n"
            f"species.a = {{count = {bodies}, {shape}}}\n"
            "run.time = 1e-4\noutput = {snapshot_interval = 0, sample_interval = 1e-4}\n")
        estimate = re.search(r"# memory +about (\S+) MB", rotorgas("check", "gas.toml").stdout)
        command = [rotorgas.path, "run", "gas.toml", "--force", "--quiet", "--threads", "1"]
        peak = subprocess.check_output([sys.executable, "-c", PEAK, *command], cwd=rotorgas.folder)
        return 1e6 * float(estimate[1]), 1024 * int(peak)

    few, many = estimate_and_peak(count // 5), estimate_and_peak(count)
    assert 0.5 < (many[1] - few[1]) / (many[0] - few[0]) < 2


def test_long_rods_that_cross_near_their_tips_are_refused_or_fitted(rotorgas):
    (rotorgas.folder / "gas.toml").write_text(
        "box.size = 100\nspecies.a = {shape = 'capsule', length = 40}\nrun.time = 1\n"
        "[[body]]\nposition = [30, 50, 50]\naxis = [1, 0, 0]\n"
        "[[body]]\nposition = [49, 31, 50.75]\naxis = [0, 1, 0]\n")
    assert "by 0.25" in rotorgas("check", "gas.toml", status=2).stderr
    assert "moved 2 of 2 bodies" in rotorgas("check", "gas.toml", "--set=initial.fit=true").stderr
