"""Short runs of the reference programs, in the limits where their answers are known."""

import json
import math
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("REFERENCE_VALUES",
                         HERE.parents[1] / "build/tests/reference/reference_values")
ROOT_PI = math.sqrt(math.pi)
# Of hard spheres at density 0.5, by the fit in docs/physics.md.
DENSE_PACKING, DENSE_Z = math.pi / 12, 3.26941


def results(command):
    text = subprocess.check_output([PROGRAM, *command.split()], text=True)
    return {name: (float(value), float(error))
            for name, value, error in map(str.split, text.splitlines())}


def assert_near(found, known, widest, bias=0):
    """Within four errors and a stated bias. `widest` keeps a wide error from passing anything."""
    value, error = found
    assert error <= widest
    assert abs(value - known) <= 4 * error + bias


def test_virial_coefficients_of_spheres_and_capsules():
    assert_near(results("virial samples=1e6")["third"], 10, 0.02)
    assert_near(results("virial length=1 samples=1e6 seed=2")["second"], 4.6, 0.01)


def test_capsules_of_no_length_are_spheres():
    found = results(f"capsules length=0 packing={DENSE_PACKING} count=216 sweeps=8000")
    assert_near(found["compressibility"], DENSE_Z, 0.02, bias=DENSE_Z / 216)


def test_rotors_of_a_very_short_bond_are_hit_as_spheres():
    for rate in results("rates bond=1e-4 samples=1e6").values():
        assert_near(rate, 4 * ROOT_PI, 0.02)


def test_smooth_spheres_have_the_chapman_enskog_coefficients():
    found = results("encounters bond=0 degree=7 samples=1e6")
    assert_near(found["shear_viscosity"], 1.016034 * 5 / (16 * ROOT_PI), 0.0005)
    assert_near(found["thermal_conductivity"], 1.025218 * 75 / (64 * ROOT_PI), 0.003)


def test_rough_spheres_have_pidducks_bulk_viscosity_in_the_first_approximation():
    found = results("encounters bond=0 rough=1 degree=3 samples=5e5")
    assert_near(found["bulk_viscosity"], 1.4**2 / (32 * 0.4 * ROOT_PI), 0.0005)


def test_event_driven_spheres_have_the_right_pressure():
    found = results("spheres density=0.5 count=216 impacts=2000")
    assert_near(found["compressibility"], DENSE_Z, 0.01, bias=DENSE_Z / 216)


@pytest.mark.parametrize("command, count", [("enskog count=20 impacts=1e5", 20),
                                            ("cooling count=64 packing=0.05 impacts=200", 64)])
def test_an_elastic_gas_has_the_kurtosis_of_its_fixed_energy(command, count):
    found = results(f"{command} restitution=1")
    assert_near(found["kurtosis"], -2 / (3 * (count - 1) + 2), 0.002)


def test_weak_shear_gives_enskogs_viscosity():
    """A nearly elastic gas grows so hot that its shear is weak. The bias is of order 1 - e."""
    found = results("enskog restitution=0.98 shear_rate=1 packing=0.3 count=1000 impacts=1200")
    contact = (1 - 0.3 / 2) / 0.7**3
    excess = 4 * 0.3 * contact
    viscosity = (1.016034 * (1 + 0.4 * excess)**2 + 48 * excess**2 / (25 * math.pi)) * (
        5 / (16 * contact * ROOT_PI))
    stress = -viscosity / (0.3 * 6 / math.pi * math.sqrt(found["temperature"][0]))
    assert_near(found["shear_stress"], stress, 0.005, bias=0.02 * abs(stress))


def test_a_stored_value_is_made_again():
    assert all(case["results"] for case in json.loads((HERE / "values.json").read_text()).values())
    subprocess.run([HERE / "make-values", "--program", PROGRAM, "capsule-1-virial"], check=True)


@pytest.mark.parametrize("command", ["", "nothing", "virial size=1", "virial samples=many",
                                     "virial samples=1", "encounters rough=1", "spheres count=8"])
def test_a_faulty_command_is_refused(command):
    done = subprocess.run([PROGRAM, *command.split()], capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "usage" in done.stderr and not done.stdout
