"""Starts from other programs' files, our own exports, earlier runs and ensembles; and fitting."""

import csv
import shutil

import ase
import ase.io
import gsd.hoomd
import h5py
import numpy as np
import pytest
from conftest import ROOT
from scipy.spatial.transform import Rotation
from starting import bodies, refusal

CASES = ROOT / "tests" / "cases" / "starts"
GAS = CASES / "gas.toml"
SIZE = np.array([8.0, 9.0, 10.0])
SPHERES = """
[box]
size = [8, 9, 10]
boundary = "periodic"
[species.ball]
shape = "sphere"
radius = 0.4
[run]
time = 0.1
"""
ROUGH = """
[box]
size = [8, 9, 10]
boundary = ["periodic", "wall", "periodic"]
[species.'=a “big”, "one"']
shape = "sphere"
count = 12
[species.pear]
shape = "rotor"
count = 14
end_radius = [0.3, 0.5]
end_mass = [1.5, 0.5]
bond_length = 1.2
[impact]
law = "rough"
[thermostat]
rate = 0.5
[run]
time = 30
"""


@pytest.mark.parametrize("name, tolerance", [("plain", 1e-12), ("scaled", 1e-4),
                                             ("unwrapped", 1e-4), ("scaled-unwrapped", 2e-4)])
def test_dumps_that_lammps_wrote(rotorgas, name, tolerance):
    rows = np.loadtxt((CASES / "plain.dump").read_text().splitlines()[-24:])
    assert np.any(np.diff(rows[:, 0]) < 0)
    rows = rows[np.argsort(rows[:, 0])]
    path = rows[:, 3:6] + rows[:, 6:9] * SIZE - [-3, 1, -20]
    velocity, spin = rows[:, 9:12], rows[:, 12:15]
    run = rotorgas.simulate(GAS, f"initial.from={CASES / name}.dump")
    ball, pear = bodies(run, "ball"), bodies(run, "pear")
    axis = (path[2::3] - path[1::3]) / 1.2  # type 2 is the first end, and has the higher id
    for found, expected in [(ball, path[::3]), (pear, 0.75 * path[2::3] + 0.25 * path[1::3])]:
        assert np.abs(found["position"] - expected % SIZE).max() < tolerance
        assert name == "scaled" or np.abs(found["path"] - expected).max() < tolerance
    assert np.abs(pear["axis"] - axis).max() < tolerance
    assert np.abs(ball["velocity"] - velocity[::3]).max() < tolerance
    for end, arm in [(2, 0.3), (1, -0.9)]:
        moving = pear["velocity"] + np.cross(pear["angular_velocity"], arm * pear["axis"])
        assert np.abs(moving - velocity[end::3]).max() < 10 * tolerance
    if name == "plain":
        assert np.abs(ball["angular_velocity"] - spin[::3]).max() < tolerance
        assert np.abs(pear["angular_velocity"] - spin[2::3]).max() < 1e-10


def test_files_without_velocities_need_them_drawn(rotorgas):
    assert "redraw_velocities" in refusal(rotorgas, SPHERES, CASES / "atoms.dump")
    dump, xyz = (bodies(rotorgas.simulate(SPHERES, f"initial.from={CASES}/atoms.{kind}",
                                          "initial.redraw_velocities=true", name=kind), "ball")
                 for kind in ("dump", "xyz"))
    assert np.abs((dump["position"] + [-3, 1, -20]) % SIZE - xyz["position"]).max() < 1e-4


@pytest.mark.parametrize("masses", [None, [2.0, 2.0, 2.0]])
def test_xyz_that_ase_wrote(rotorgas, masses):
    random = np.random.default_rng(1)
    frames = [ase.Atoms("Ar3", [[1, 2, 3 + k], [-2, 5, 5], [4, 20, 1]], cell=SIZE, pbc=True,
                        masses=masses, info={"note": 'Lattice="a = b"'}) for k in range(3)]
    for atoms in frames:
        atoms.set_velocities(random.normal(size=(3, 3)))
    ase.io.write(rotorgas.folder / "argon.xyz", frames)
    ball = bodies(rotorgas.simulate(SPHERES, "initial.from=argon.xyz"), "ball")
    assert np.abs(ball["path"] - frames[-1].positions).max() < 1e-8
    assert np.abs(ball["velocity"] - frames[-1].get_velocities()).max() < 1e-8


def write_gsd(path, box=(8, 9, 10, 0, 0, 0), dimensions=3):
    """A sphere and a rotor across the boundary. The second frame holds only what has changed."""
    turn, momentum = Rotation.from_rotvec([0.3, -1.0, 0.5]), np.array([0.2, 0.4, -0.6])
    q, w = turn.as_quat()[:3], turn.as_quat()[3]
    frame = (getattr(gsd.hoomd, "Frame", None) or gsd.hoomd.Snapshot)()
    frame.configuration.box, frame.configuration.dimensions = box, dimensions
    frame.particles.N, frame.particles.types = 3, ["ball", "A", "B"]
    frame.particles.typeid = [2, 0, 1]
    frame.particles.orientation = [[1, 0, 0, 0], [w, *q], [1, 0, 0, 0]]
    frame.particles.moment_inertia = [[0, 0, 0], [0.1, 0.1, 0.1], [0, 0, 0]]
    frame.particles.angmom = [[0] * 4, [-2 * q @ momentum,
                                        *2 * (w * momentum + np.cross(q, momentum))], [0] * 4]
    frame.bonds.N, frame.bonds.types, frame.bonds.group = 1, ["rod"], [[0, 2]]
    with gsd.hoomd.open(str(path), "w" if hasattr(gsd.hoomd, "Frame") else "wb") as file:
        for z in (1, 2):
            frame.particles.position = [[3.4, 0, z], [-1, -2, -z], [-3.4, 0, z]]
            frame.particles.velocity = [[1, 2, 0], [0.5, 0, 1 - z], [1, -2, 0]]
            file.append(frame)
    return turn.apply(momentum) / 0.1


def test_gsd_that_its_own_package_wrote(rotorgas):
    spin = write_gsd(rotorgas.folder / "two.gsd")
    run = rotorgas.simulate(GAS, "initial.from=two.gsd")
    ball, pear = bodies(run, "ball"), bodies(run, "pear")
    for found, expected in [(ball["position"], [3, 2.5, 3]), (ball["velocity"], [0.5, 0, -1]),
                            (ball["angular_velocity"], spin), (pear["position"], [0.3, 4.5, 7]),
                            (pear["axis"], [1, 0, 0]), (pear["velocity"], [1, -1, 0]),
                            (pear["angular_velocity"], [0, 0, -4 / 1.2])]:
        assert np.abs(found[0] - expected).max() < 1e-5


def test_what_cannot_be_used_is_refused_by_name(rotorgas):
    write_gsd(rotorgas.folder / "tilted.gsd", box=(8, 9, 10, 0, 0.1, 0))
    write_gsd(rotorgas.folder / "flat.gsd", dimensions=2)
    write_gsd(rotorgas.folder / "good.gsd")
    (rotorgas.folder / "cut.gsd").write_bytes((rotorgas.folder / "good.gsd").read_bytes()[:-20])
    with open(rotorgas.folder / "huge.dump", "wb") as file:
        file.truncate(3_000_000_000)
    dump = (CASES / "unwrapped.dump").read_text()
    rotorgas.write("cut.dump", dump[:dump.rindex("\n", 0, -100) + 1])
    rotorgas.write("loose.dump", dump.replace(" mol ", " c_sum "))
    rotorgas.write("many.xyz", '999999999999\nLattice="8 0 0 0 9 0 0 0 10"\nX 1 1 1\n')
    rotorgas.write("tilted.xyz", '1\nLattice="8 0 0 0 9 0 1 0 10"\nX 1 1 1\n')
    for source, words in [("tilted.gsd", "tilted"),
                          ("tilted.xyz", "tilted"), ("flat.gsd", "2 dimensions"),
                          ("cut.gsd", "cut short"), ("cut.dump", "cut short"),
                          ("many.xyz", "cut short"), ("huge.dump", "not a text file"),
                          ("loose.dump", "give each type a species"), (".", "no ensemble")]:
        assert words in refusal(rotorgas, GAS, source), source
    assert "has 2 particles" in refusal(rotorgas, SPHERES, "good.gsd", "species.A.shape=sphere")
    assert "another bond length" in refusal(rotorgas, GAS, "good.gsd", "species.pear.bond_length=1")


def test_our_exports_give_back_our_bodies(rotorgas):
    first = rotorgas.simulate(ROUGH, name="first")
    again = rotorgas.simulate(ROUGH, "initial.from=first.h5md", "run.time=2", name="again")
    for kind, tolerance in [("csv", 0), ("xyz", 1e-13), ("gsd", 1e-5)]:
        rotorgas("export", first, "-o", f"first.{kind}", *["--unwrap"] * (kind == "xyz"))
        run = rotorgas.simulate(ROUGH, f"initial.from=first.{kind}", "run.time=2", name=kind)
        for name in ('=a “big”, "one"', "pear"):
            found, expected = bodies(run, name), bodies(again, name)
            assert np.abs(expected["image"]).max() > 0
            for key in {"path", "velocity", "axis", "angular_velocity"} & set(expected):
                assert np.abs(found[key] - expected[key]).max() <= tolerance, (kind, name, key)
    hashes = {rotorgas.json("analyze", f"{name}.h5md", "--json")["state_hash"]
              for name in ("csv", "again")}
    assert len(hashes) == 1
    with open(rotorgas.folder / "first.csv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert rows[0]["species"] == "'" + '=a “big”, "one"'
    last = bodies(first, "pear", -1)
    assert [float(row["vx"]) for row in rows[12:]] == list(last["velocity"][:, 0])
    rotorgas("export", first, "-o", "first.csv", "--frames", "0")
    assert "one frame" in rotorgas("export", first, "-o", "a.csv", "--frames=all", status=2).stderr


def test_tables_and_dumps_as_people_make_them(rotorgas):
    dump = bodies(rotorgas.simulate(CASES / "dump.toml", name="dump"), "s")
    assert dump["position"].tolist() == [[1, 2, 3], [6, 7, 8]]
    rotorgas.write("typed.txt", (CASES / "start.txt").read_text().replace("species", "type"))
    for source in (CASES / "start.txt", "typed.txt"):
        run = rotorgas.simulate(CASES / "numeric-species.toml", f"initial.from={source}",
                                name=str(source)[-9:-4])
        assert bodies(run, "2")["position"].tolist() == [[6, 6, 6]]
    rotorgas.write("short.txt", "ATOMS id x y z vx vy vz fx fy\n1 1 2 3 0 0 0 4 5\n")
    assert "9 cells and the header 10" in refusal(rotorgas, SPHERES, "short.txt")
    rotorgas.write("units.csv", "x,y,z,vx,vy,vz\na,b,c,d,e,f\n1,2,3,4,5,6\n")
    assert "line 2: this row has no number" in rotorgas(
        "check", "gas.toml", "--set", "initial.from=units.csv").stderr


def test_fit_moves_six_digit_coordinates_by_no_more_than_it_must(rotorgas):
    given = np.loadtxt(CASES / "chain.csv", delimiter=",", skiprows=1)
    deepest = 1 - np.linalg.norm(np.diff(given, axis=0), axis=1).min()
    message = rotorgas("check", CASES / "six-digits.toml", status=2).stderr
    assert f"by {deepest:.3g}" in message and "initial.fit" in message
    done = rotorgas("run", CASES / "six-digits.toml", "--set", "initial.fit=true")
    fitted = bodies(rotorgas.folder / "six-digits.h5md", "s")["position"]
    moved = np.linalg.norm(fitted - given, axis=1).max()
    assert moved < 5 * deepest and f"by up to {moved:.3g}" in done.stderr
    assert np.linalg.norm(np.diff(fitted, axis=0), axis=1).min() >= 1


def test_another_box_resets_images_and_fit_scales_places(rotorgas):
    first = rotorgas.simulate(SPHERES, "species.ball.count=20", "run.time=20", name="first")
    before = bodies(first, "ball", -1)
    assert before["image"].any()
    for fit, scale in [("false", 1), ("true", 2)]:
        done = rotorgas("run", "first.toml", "-o", "wide.h5md", "--force", "--set",
                        "initial.from=first.h5md", "--set", "box.size=[16,18,20]", "--set",
                        f"initial.fit={fit}")
        after = bodies(rotorgas.folder / "wide.h5md", "ball")
        assert "images" in done.stderr and np.array_equal(after["path"], scale * before["position"])
        assert np.array_equal(after["velocity"], before["velocity"])


def test_a_chain_of_fits_compresses_a_mixture_until_it_jams(rotorgas):
    mixture = SPHERES + """
        [species.big]
        shape = "sphere"
        radius = 0.56
        count = 150"""
    run = rotorgas.simulate(mixture, "species.ball.count=150", "box.packing_fraction=0.45")
    for packing in (0.52, 0.58, 0.62):
        run = rotorgas.simulate(mixture, f"initial.from={run}", "initial.fit=true",
                                f"box.packing_fraction={packing}", name=f"at-{packing}")
    radii = np.repeat([0.4, 0.56], 150)
    side = (4 / 3 * np.pi * (radii ** 3).sum() / 0.62) ** (1 / 3)
    for frame in (0, -1):
        centres = np.concatenate([bodies(run, name, frame)["position"] for name in ("ball", "big")])
        apart = centres[:, None] - centres
        apart -= side * np.round(apart / side)
        gaps = np.linalg.norm(apart, axis=2) - radii - radii[:, None]
        assert gaps[np.triu_indices(300, 1)].min() > -1e-9
    assert "jammed" in refusal(rotorgas, mixture, run, "initial.fit=true",
                               "box.packing_fraction=0.7")


@pytest.mark.parametrize("kind", ["h5md", "csv", "gsd"])
def test_each_leg_of_a_chain_has_fresh_noise(rotorgas, kind):
    first = rotorgas.simulate(CASES / "chained.toml", name="first")
    if kind != "h5md":
        rotorgas("export", first, "-o", f"first.{kind}")
    second = rotorgas.simulate(CASES / "chained.toml", f"initial.from=first.{kind}", name="second")
    a, b = (bodies(run, "ball", -1)["velocity"].ravel() for run in (first, second))
    assert abs(np.corrcoef(a, b)[0, 1]) < 4 / np.sqrt(len(a))
    with h5py.File(second) as file:
        repeated = rotorgas.simulate(file["parameters/config"].asstr()[()], name="repeated")
    assert np.array_equal(bodies(repeated, "ball", -1)["velocity"].ravel(), b)


def test_an_ensemble_goes_on_replica_by_replica(rotorgas):
    study = SPHERES + '[ensemble]\nreplicas = 3\n[sweep]\n"species.ball.count" = [10, 20]\n'
    rotorgas("ensemble", rotorgas.write("study.toml", study), "-o", "first", "--threads", 1)
    command = ["ensemble", "study.toml", "-o", "second", "--threads", 1, "--set",
               "initial.from=first", "--set", "output.snapshot_interval=1"]
    assert "same run" not in rotorgas(*command).stderr

    def states(folder, frame):
        found = {run: bodies(run, "ball", frame)["velocity"]
                 for run in (rotorgas.folder / folder).glob("runs/*/*.h5md")}
        return {(run.name, len(values)): values.tolist() for run, values in found.items()}

    assert len(states("first", -1)) == 6 and states("second", 0) == states("first", -1)
    rotorgas(*command, "--set", "run.time=0.2")
    assert states("second", 0) == states("first", -1)
    assert "replica 3" in rotorgas(*command, "--set", "ensemble.replicas=4", status=2).stderr
    assert "2 of the 2 points" in refusal(rotorgas, SPHERES, "first")
    one = rotorgas.simulate(SPHERES, "initial.from=first", "species.ball.count=20",
                            "initial.from_replica=2")
    expected = states("first", -1)["replica-000002.h5md", 20]
    assert bodies(one, "ball")["velocity"].tolist() == expected


def test_a_start_in_one_plane_gets_no_theory(rotorgas):
    random = np.random.default_rng(2)
    for name, vz in [("flat", 0), ("round", 1)]:
        rotorgas.write("start.csv", "x,y,z,vx,vy,vz\n" + "".join(
            f"{k % 5 * 1.5},{k // 5 * 1.5},3,{vx},{vy},{vz * vx}\n"
            for k, (vx, vy) in enumerate(random.normal(size=(25, 2)))))
        run = rotorgas.simulate(SPHERES, "initial.from=start.csv", "run.time=100",
                                "run.equilibration=50", name=name)
        summary = rotorgas.json("analyze", run, "--json")
        assert ("theory" in summary["species"]["ball"]["translational_temperature"]) == vz
        assert ("one plane" in rotorgas("analyze", run).stdout) == (vz == 0)


def test_valid_toml_is_read_as_it_stands(rotorgas):
    rotorgas.write("run–1.csv", "species,x,y,z,vx,vy,vz\nthe “big” one,1,2,3,−4,5,6\n")
    config = SPHERES.replace("ball", '"the “big” one"').replace('"periodic"', "“periodic”")
    for name, settings in [("file", []), ("set", ["initial.from=run–1.csv"])]:
        run = rotorgas.simulate(config + '[initial]\nfrom = "run–1.csv"', *settings, name=name)
        assert bodies(run, "the “big” one")["velocity"].tolist() == [[-4, 5, 6]]


@pytest.mark.parametrize("key", [r'"$\\alpha$"', r'"5\""', '"x=y"', r"'$\nu$'"])
def test_any_name_can_be_set_and_swept(rotorgas, key):
    config = rotorgas.write("gas.toml", SPHERES.replace("ball]", key + "]\ncount = 2"))
    for spelling in (key, key[1:-1].replace("\\\\", "\\").replace('\\"', '"')):
        text = rotorgas("check", config, "--set", f"species.{spelling}.mass=3").stdout
        assert "mass = 3.0" in text
    rotorgas.write("gas.toml", config.read_text() + f"[sweep]\nspecies.{key}.mass = [2, 3]")
    assert "2 points" in rotorgas("check", config).stdout


def test_what_release_0_1_stored_keeps_its_names_and_streams(rotorgas):
    shutil.copytree(CASES / "release-0.1", rotorgas.folder, dirs_exist_ok=True)
    longer = ["--set", "run.time=2", "--threads", 1]
    rotorgas("run", "dashed.toml", "-o", "leg.h5md", "--resume", "--set", "initial.from=first.h5md",
             *longer)
    expected = (rotorgas.folder / "hash.txt").read_text().strip()
    assert rotorgas.json("analyze", "leg.h5md", "--json")["state_hash"] == expected
    before = {path: path.read_bytes() for path in rotorgas.folder.glob("study/runs/*/*.h5md")}
    rotorgas("ensemble", "dashed.toml", "-o", "study", "--set", "ensemble.replicas=2")
    assert len(list(rotorgas.folder.glob("study/runs/*/*.h5md"))) == 2 * len(before) == 2
    assert all(path.read_bytes() == data for path, data in before.items())


def test_a_few_bodies_caught_in_each_other_are_no_jam(rotorgas):
    file = rotorgas.simulate(CASES / "crossed-rotors.toml")
    assert rotorgas.json("analyze", file, "--json")["deepest_overlap"] < 1e-9
