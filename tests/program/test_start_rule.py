"""What a config leaves out comes from the file that it starts from, and nothing is misread."""

import math
import shutil

import gsd.fl
import gsd.hoomd
import numpy as np
import pytest
from conftest import ROOT
from starting import BARE, bodies, checked, config_of, refusal, settings, starting_energies

CASES = ROOT / "tests" / "cases" / "files"
IMPORTS = ROOT / "tests" / "cases" / "imports"
BRIEF = "run.time=1e-3"
SHAKEN = (CASES / "wall-phase.toml").read_text()


def dump(columns, *rows, bounds=("0 10", "0 10", "0 10"), flags="pp pp pp"):
    lines = ["ITEM: TIMESTEP", "0", "ITEM: NUMBER OF ATOMS", str(len(rows)),
             f"ITEM: BOX BOUNDS {flags}", *bounds, f"ITEM: ATOMS {columns}", *rows]
    return "\n".join(lines) + "\n"


def counts(config):
    return {name: kind["count"] for name, kind in config["species"].items()}


@pytest.mark.parametrize("name, z, error, packing", [("file-mass", 4.45, 0.08, 0.32156),
                                                     ("file-periodic", 1.948, 0.008, 0.15514)])
def test_masses_radii_and_boundaries_are_the_files(rotorgas, name, z, error, packing):
    run = rotorgas.simulate(CASES / f"{name}.toml", "run.time=500")
    summary = rotorgas.json("analyze", run, "--json")
    found = summary["compressibility"]
    assert summary["packing_fraction"] == pytest.approx(packing, rel=1e-4)
    assert abs(found["mean"] - z) < 4 * math.hypot(error, found["error"])


def test_the_config_wins_and_check_says_where_each_value_came_from(rotorgas):
    done = rotorgas("check", CASES / "file-mass.toml", "--set", "species.1.radius=1.5")
    for line in ['mass = 39.948  # from "file-mass.dump"', "radius = 1.5  # from the config",
                 'count = 216  # from "file-mass.dump"', "restitution = 1.0  # default"]:
        assert f"\n{line}\n" in done.stdout
    assert "those of the config hold" in done.stderr


def test_an_earlier_run_gives_its_species_and_a_bare_config_its_laws_and_drives(rotorgas):
    first = rotorgas.simulate(SHAKEN, "species.b.mass=40", "species.b.radius=0.4", "run.time=3.3",
                              "impact.law=rough", "impact.friction=0.3", "thermostat.rate=0.2")
    earlier, start = config_of(first), f"initial.from={first}"
    alone = checked(rotorgas, "box.size = [7, 7, 20]\nspecies.b.shape = 'sphere'\n" + BARE, start,
                    "initial.fit=true")
    assert alone["species"] == earlier["species"]
    assert alone["box"] == {key: earlier["box"][key] for key in ("size", "boundary")}
    assert alone["impact"]["restitution"] == 1 and "thermostat" not in alone
    bare = checked(rotorgas, BARE, start)
    for table in ("species", "box", "impact", "thermostat"):
        assert bare[table] == earlier[table]
    changed = checked(rotorgas, BARE, start, "impact.law=smooth", "thermostat.rate=0",
                      "walls.restitution=0.5")
    assert changed["impact"] == {"law": "smooth", "restitution": 0.8}
    assert "thermostat" not in changed
    assert changed["walls"]["z_low"]["amplitude"] == 0.4
    assert {wall["restitution"] for wall in changed["walls"].values()} == {0.5}
    assert "species.bb: has no bodies" in refusal(rotorgas, BARE, first, "species.bb.mass=2")


def test_a_wall_goes_on_in_phase(rotorgas):
    first = rotorgas.simulate(SHAKEN, name="first")
    second = config_of(rotorgas.simulate(SHAKEN, f"initial.from={first}", "run.time=0.25"))
    assert second["walls"]["z_low"]["phase"] == pytest.approx(-math.pi / 2, abs=1e-12)
    third = checked(rotorgas, SHAKEN, "initial.from=run.h5md")
    assert third["walls"]["z_low"]["phase"] == pytest.approx(-math.pi / 4, abs=1e-12)
    for pair in ("walls.z_low.phase=0", "walls.phase=0", "walls.z_low={}"):
        text = rotorgas("check", "checked.toml", *settings(f"initial.from={first}", pair,
                                                           "initial.fit=true")).stdout
        assert "phase =" not in text
        assert "phase =" not in rotorgas("check", rotorgas.write("resolved.toml", text)).stdout


def test_inertia_goes_with_the_masses_that_it_was_for(rotorgas):
    first = rotorgas.simulate(SHAKEN, "species.b.inertia=0.15", BRIEF)
    for mass, inertia in [(1, 0.15), (2, None)]:
        config = checked(rotorgas, BARE, f"initial.from={first}", f"species.b.mass={mass}")
        assert config["species"]["b"].get("inertia") == inertia


def test_a_packing_fraction_keeps_the_proportions_and_the_tilt(rotorgas):
    source = f"initial.from={IMPORTS}/lammps/tilted-molecules.dump"
    before = checked(rotorgas, BARE, source)["box"]
    run = rotorgas.simulate(BARE, source, "box.packing_fraction=0.3", "initial.fit=true",
                            "box.shear_rate=0.2", "run.time=5")
    after = config_of(run)["box"]
    scale = after["shear_offset"] / before["shear_offset"]
    assert scale < 0.8 and after["size"] == pytest.approx(scale * np.array(before["size"]))
    assert rotorgas.json("analyze", run, "--json")["deepest_overlap"] < 1e-9


def test_masses_that_differ_among_equal_bodies_are_refused(rotorgas):
    rotorgas.write("a.dump", dump("id type x y z vx vy vz mass", "1 1 2 2 2 1 0 0 1",
                                  "2 1 5 5 5 0 1 0 1.001"))
    assert "another mass" in refusal(rotorgas, BARE, "a.dump", "box.size=10")


def test_a_table_gives_masses_radii_and_types(rotorgas):
    rotorgas.write("a.csv", "type,x,y,z,vx,vy,vz,m,radius,omega_x,omega_y,omega_z\n"
                            "a,2,2,2,1,0,0,3,0.7,0,0,2\nb,5,5,5,0,1,0,4,0.2,0,0,0\n")
    run = rotorgas.simulate(BARE, "box.size=10", "initial.from=a.csv")
    assert starting_energies(run) == pytest.approx((3.5, 0.2 * 3 * 0.49 * 4))
    rotorgas.write("a.csv", (rotorgas.folder / "a.csv").read_text() + "Total,7,7,7,1,1,0,7,0.9\n")
    assert 'no species "Total"' in refusal(rotorgas, BARE, "a.csv", "box.size=10")
    assert 'no species "a"' in refusal(rotorgas, CASES / "ball.toml", rotorgas.write(
        "b.csv", "type,x,y,z,vx,vy,vz\na,2,2,2,1,0,0\nb,5,5,5,0,1,0\n"))


@pytest.mark.parametrize("name, words", [
    ("units-ignored", ["vy (mm/s)", "vz (m/s)", "wx (rpm)"]), ("cut-dump", ["line 11", "no end"]),
    ("gsd-stale", ["frame 0", "redraw_velocities"]),
    ("gsd-plane", ["frame 0", "redraw_velocities"])])
def test_what_would_be_misread_is_refused(rotorgas, name, words):
    message = refusal(rotorgas, CASES / f"{name}.toml", None)
    assert all(word in message for word in words), message


@pytest.mark.parametrize("name, cut, words", [
    ("spheres.data", lambda text: text[:-4], "no end"),
    ("spheres.data", lambda text: text[:text.rindex("\n", 0, -1) + 1], "the header promises 12"),
    ("full.data", lambda text: text[:text.index("\nBonds")], "has no Bonds"),
    ("spheres.data", lambda text: text.replace("Atoms # sphere", "Atoms"), "name the atom style"),
    ("spheres.data", lambda text: text + "\nLines\n\n1 0 0 1 1\n", '"Lines"')])
def test_a_data_file_that_is_cut_or_unclear_is_refused(rotorgas, name, cut, words):
    rotorgas.write(name, cut((IMPORTS / "lammps" / name).read_text()))
    assert words in refusal(rotorgas, BARE, name)


def test_a_data_file_as_a_person_types_it(rotorgas):
    lines = ["two atoms", "", "2 atoms # both", "1 atom types", "0 9 xlo xhi", "0 9 ylo yhi",
             "0\t9 zlo zhi", "", "Atoms", "", "2 1 5 5 5 # last", "1 1 2 2 2", "", "Masses", "",
             "1 4.0", "", "Velocities", "", "1 1 0 0", "2 0 -2 0"]
    rotorgas.write("typed.data", "\r\n".join(lines))
    assert starting_energies(rotorgas.simulate(BARE, "initial.from=typed.data")) == (10, 0)


@pytest.mark.parametrize("name, count, energies", [("gsd-rigid", 27, (38.782, 23.875)),
                                                   ("trimer", 64, (87.338, 70.187))])
@pytest.mark.parametrize("bare", [False, True])
def test_hoomds_rigid_bodies(rotorgas, name, count, energies, bare):
    run = rotorgas.simulate(BARE if bare else CASES / f"{name}.toml", BRIEF,
                            f"initial.from={CASES / name}.gsd")
    [kind] = config_of(run)["species"].values()
    assert kind["count"] == count and len(kind.get("spheres", "12")) == 2 + (name == "trimer")
    assert starting_energies(run) == pytest.approx(energies, abs=1e-3)


def write_hoomd(path, *frames, application="HOOMD-blue 4.9.1"):
    """Each frame has just the chunks that it is given, as HOOMD's have."""
    kinds = {"N": "u4", "typeid": "u4", "body": "i4", "types": "i1"}
    mode = "w" if hasattr(gsd.hoomd, "Frame") else "wb"
    with gsd.fl.open(str(path), mode, application, "hoomd", [1, 4]) as file:
        for frame in frames:
            file.write_chunk("configuration/box", np.array([9, 9, 9, 0, 0, 0], "f4"))
            for name, values in frame.items():
                file.write_chunk(f"particles/{name}", np.array(values, kinds.get(name, "f4")))
            file.end_frame()


# Its heavy end is the second, which only the place of the central particle tells.
PEAR = {"N": [3], "types": [[82, 0], [65, 0]], "typeid": [0, 1, 1], "body": [0, 0, 0],
        "position": [[0, 0, 0], [0.75, 0, 0], [-0.25, 0, 0]], "mass": [4, 1, 1],
        "velocity": [[0, 1, 0], [0] * 3, [0] * 3], "orientation": [[1, 0, 0, 0]] * 3,
        "moment_inertia": [[0.2, 2, 2], [0] * 3, [0] * 3],
        "angmom": [[0, 0, 0, 12], [0] * 4, [0] * 4]}


@pytest.mark.parametrize("masses, axis", [([1, 3], 1), ([3, 1], -1)])
def test_a_central_particle_tells_the_heavy_end(rotorgas, masses, axis):
    write_hoomd(rotorgas.folder / "a.gsd", PEAR)
    run = rotorgas.simulate(BARE, "initial.from=a.gsd",
                            f"species.R={{shape='rotor', end_mass={masses}}}")
    assert starting_energies(run) == pytest.approx((2, 9))
    assert bodies(run, "R")["axis"].tolist() == [[axis, 0, 0]]


@pytest.mark.parametrize("absent, later, words", [
    (None, ["velocity", "angmom"], "only frame 0 has places"),
    ("angmom", ["position", "orientation", "velocity"], "no angular momenta")])
def test_a_frame_that_lacks_part_of_its_state_is_refused(rotorgas, absent, later, words):
    write_hoomd(rotorgas.folder / "a.gsd", {key: PEAR[key] for key in PEAR if key != absent},
                {key: PEAR[key] for key in later})
    assert words in refusal(rotorgas, BARE, "a.gsd")


def test_a_body_that_is_numbered_by_its_first_end_has_no_central_particle(rotorgas):
    write_hoomd(rotorgas.folder / "a.gsd", {
        "N": [2], "types": PEAR["types"], "typeid": [0, 1], "body": [0, 0],
        "position": [[0, 0, 0], [1, 0, 0]], "velocity": [[0, 1, 0], [0, -1, 0]],
        "moment_inertia": [[0.1] * 3] * 2}, application="gsd.hoomd")
    run = rotorgas.simulate(BARE, "initial.from=a.gsd")
    assert starting_energies(run) == pytest.approx((0, 1.4))


@pytest.mark.parametrize("name", ["lammps/bent.dump", "hoomd/v4-bent.gsd",
                                  "lammps/flat-molecules.dump"])
def test_a_config_may_list_a_clusters_spheres_in_its_own_order(rotorgas, name):
    first = rotorgas.simulate(BARE, f"initial.from={IMPORTS / name}", name="first")
    species, kind = max(config_of(first)["species"].items(), key=lambda item: "spheres" in item[1])
    spheres = ", ".join(f"{{position={part['position'][:2]}, radius={part['radius']}, "
                        f"mass={part['mass']}}}" for part in np.roll(kind["spheres"], 1))
    run = rotorgas.simulate(BARE, f"initial.from={IMPORTS / name}",
                            f"species.{species}={{shape='cluster', spheres=[{spheres}]}}")
    assert starting_energies(run) == pytest.approx(starting_energies(first), rel=1e-5)


def test_point_ends_yield_to_a_law_with_friction(rotorgas):
    source = f"initial.from={IMPORTS}/lammps/point-pears.data"
    for law, ends in [("smooth", "point"), ("rough", "solid")]:
        config = checked(rotorgas, BARE, source, f"impact.law={law}")
        assert config["species"]["1-2"]["ends"] == ends


def test_xyz_with_boundaries_but_no_cell_and_with_velocities_by_component(rotorgas):
    rotorgas.write("a.xyz", '1\npbc="T T F" Properties=pos:R:3:vx:R:1:vy:R:1:vz:R:1:m:R:1\n'
                            "2 2 2 1 2 3 4")
    run = rotorgas.simulate(BARE, "initial.from=a.xyz", "box.size=9")
    assert config_of(run)["box"]["boundary"] == ["periodic", "periodic", "wall"]
    assert starting_energies(run) == (28, 0)


@pytest.mark.parametrize("name, text", [
    ("a.dump", dump("id type x y vx vy", "1 1 2 2 1 0", bounds=("0 10", "0 10", "-5 5"))),
    ("a.csv", "x,y,vx,vy,box_x,box_y\n2,2,1,0,10,10\n")])
def test_a_file_without_z_is_a_plane(rotorgas, name, text):
    rotorgas.write(name, text)
    assert checked(rotorgas, BARE, f"initial.from={name}")["box"]["size"] == [10, 10]


def test_an_export_that_is_cut_short_is_noticed(rotorgas):
    run = rotorgas.simulate(CASES / "psf-names.toml")
    xyz, table = (rotorgas("export", run, "-o", name) and (rotorgas.folder / name).read_text()
                  for name in ("a.xyz", "a.csv"))
    assert "no end" in refusal(rotorgas, BARE, rotorgas.write("b.xyz", xyz[:-5]))
    assert checked(rotorgas, BARE, f"initial.from={rotorgas.write('b.xyz', xyz[:-1])}")["species"]
    rotorgas.write("b.csv", table[:table.rindex("\n", 0, -1) + 1])
    assert "exported with 4" in rotorgas("check", "checked.toml", "--set",
                                         "initial.from=b.csv").stderr


def test_floppy_bodies_are_joined(rotorgas):
    [kind] = checked(rotorgas, BARE, f"initial.from={CASES}/floppy.gsd")["species"].values()
    assert (kind["shape"], kind["count"], kind["bond_length"]) == ("rotor", 2, 1)


def test_rods_keep_their_species_and_orientations(rotorgas):
    run = rotorgas.simulate(CASES / "gsd-rods.toml", BRIEF)
    assert counts(config_of(run)) == {"ball": 0, "rod": 27}
    with gsd.hoomd.open(str(CASES / "gsd-rods.gsd")) as frames:
        w, x, y, z = frames[0].particles.orientation.T
    axes = np.c_[2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)]
    assert np.abs(np.abs((bodies(run, "rod")["axis"] * axes).sum(axis=1)) - 1).max() < 1e-6
    rotorgas.write("rods.xyz", "2\n\nrod 2 2 2\nrod 6 6 6\n")
    assert "stands alone" in refusal(rotorgas, CASES / "gsd-rods.toml", "rods.xyz")


def test_ovitos_spins_and_images(rotorgas):
    run = rotorgas.simulate(CASES / "ball.toml", f"initial.from={CASES}/ovito_spin.xyz")
    ball = bodies(run, "ball")
    assert ball["angular_velocity"] == pytest.approx(np.array([[0, 0, 3], [1, 0, 0]]))
    assert ball["image"].tolist() == [[1, 0, -2], [0, 3, 0]]


@pytest.mark.parametrize("column, names", [("Z", ["Ar", "Kr"]), ("atom_types", ["18", "36"])])
def test_two_types_stay_two(rotorgas, column, names):
    rotorgas.write("a.xyz", (CASES / "types_z.xyz").read_text().replace("Z:", f"{column}:"))
    assert counts(checked(rotorgas, BARE, "initial.from=a.xyz")) == dict.fromkeys(names, 1)
    assert "give each type a species" in refusal(rotorgas, CASES / "ball.toml", "a.xyz")
    named = checked(rotorgas, BARE, "initial.from=a.xyz", "species.18.mass=2", "species.36.mass=3")
    assert counts(named) == {"18": 1, "36": 1}


def test_ases_flat_cell_is_fitted(rotorgas):
    argon = bodies(rotorgas.simulate(CASES / "ase-flat.toml"), "Ar")
    assert argon["position"].tolist() == [[2, 2, 0], [8, 8, 0], [16, 4, 0]]


def test_planes_of_lammps_and_hoomd(rotorgas):
    discs = bodies(rotorgas.simulate(CASES / "dump-plane.toml"), "1")
    assert discs["position"].tolist() == [[2, 2, 0], [5, 6, 0], [8, 3, 0]]
    config = checked(rotorgas, CASES / "gsd-plane.toml", "initial.redraw_velocities=true")
    assert counts(config) == {"A": 64} and config["box"]["dimensions"] == 2
    rotorgas.write("a.dump", dump("id type x y z vx vy omegaz", "1 1 2 2 2 1 0 1",
                                  "2 1 5 5 5 0 1 1"))
    assert "vz is missing" in refusal(rotorgas, BARE, "a.dump")


@pytest.mark.parametrize("jump", [0, 3])
def test_a_molecule_across_a_sheared_face(rotorgas, jump):
    """Its upper sphere is wrapped, with the velocity of that image or, as in LAMMPS, the body's."""
    rotorgas.write("a.dump", dump(
        "id mol type x y z vx vy vz", "1 1 1 5 9.4 5 1 0 0", f"2 1 1 3.6 0.2 5 {1 - jump} 0 0",
        bounds=("0 12 2", "0 10 0", "0 10 0"), flags="xy xz yz pp pp pp"))
    rotor = bodies(rotorgas.simulate(BARE, "initial.from=a.dump", "box.shear_rate=0.3"), "1")
    for key, expected in [("position", [5.3, 9.8, 5]), ("velocity", [1, 0, 0]),
                          ("angular_velocity", [0, 0, 0])]:
        assert rotor[key][0] == pytest.approx(expected, abs=1e-12)


def test_a_pile_reads_back_from_single_precision(rotorgas):
    pile = rotorgas.simulate(SHAKEN, "walls.z_low={}", "impact.restitution=0.3", "run.time=40",
                             "walls.restitution=0.3", "species.b.count=30", name="pile")
    rotorgas("export", pile, "-o", "pile.gsd")
    run = rotorgas.simulate(BARE, "initial.from=pile.gsd")
    assert np.abs(bodies(run, "b")["path"] - bodies(pile, "b", -1)["path"]).max() < 1e-4
    assert rotorgas.json("analyze", run, "--json")["deepest_overlap"] < 1e-9


def test_an_export_that_was_edited_is_taken_as_it_stands(rotorgas):
    rotorgas("export", rotorgas.simulate(CASES / "xyz-names.toml"), "-o", "a.xyz", "--frames=last")
    text = (rotorgas.folder / "a.xyz").read_text()
    rotorgas.write("b.xyz", text.replace(" 0.5 1 Na__", " 0.25 1 Na__").replace('"10 0', '"12 0'))
    config = checked(rotorgas, BARE, "initial.from=b.xyz")
    assert {name: kind["radius"] for name, kind in config["species"].items()} == {
        "Na+": 0.5, "Na-": 0.25}
    assert config["box"]["size"] == [12, 10, 10]
    ignored = checked(rotorgas, CASES / "xyz-names.toml", "initial.from=a.xyz",
                      "initial.ignore=rotorgas_gas")
    assert counts(ignored) == {"Na+": 2, "Na-": 2}


def test_an_idle_key_is_an_error_wherever_it_comes_from(rotorgas):
    config = CASES / "idle-key.toml"
    assert "has no effect" in refusal(rotorgas, config, None, "impact.law=rough",
                                      "impact.stickiness=0.2")
    assert "no such wall" in refusal(rotorgas, config, None, "box.boundary=periodic",
                                     "walls.z_low.restitution=0.5")
    sticky = config.read_text() + "[impact]\nlaw = 'sticky'\nstickiness = 0.2\n"
    assert checked(rotorgas, sticky, "impact.law=rough")["impact"]["law"] == "rough"
    assert "2 points" in rotorgas("check", config, *settings(
        "sweep.impact.law=['smooth', 'rough']", "impact.friction=0.2")).stdout


def test_a_run_resumes_after_its_start_has_gone(rotorgas):
    rotorgas.simulate(SHAKEN, "run.time=1.3", name="first")
    start = ["initial.from=first.h5md", "box.packing_fraction=0.05", "initial.fit=true"]
    whole = rotorgas.simulate(BARE, *start, "run.time=2", name="whole")
    rotorgas.simulate(BARE, *start, "run.time=1")
    (rotorgas.folder / "first.h5md").unlink()
    rotorgas("run", "run.toml", "--resume", *settings(*start, "run.time=2"))
    assert len({rotorgas.json("analyze", run, "--json")["state_hash"]
                for run in (whole, "run.h5md")}) == 1


def test_what_release_0_2_stored_keeps_the_defaults_that_it_began_with(rotorgas):
    shutil.copytree(ROOT / "tests" / "cases" / "starts" / "release-0.2", rotorgas.folder,
                    dirs_exist_ok=True)
    done = rotorgas("run", "walled.toml", "--resume", "--set", "run.time=2")
    assert "that it began with" in done.stderr
    assert rotorgas.json("analyze", "walled.h5md", "--json")["state_hash"] == (
        rotorgas.folder / "hash.txt").read_text().strip()
    [first] = rotorgas.folder.glob("study/runs/*/*.h5md")
    rotorgas("ensemble", "walled.toml", "-o", "study", "--set", "ensemble.replicas=2")
    second = first.with_name("replica-000001.h5md")
    assert config_of(second)["box"]["boundary"] == ["wall"] * 3
    assert config_of(second)["species"] == config_of(first)["species"]
