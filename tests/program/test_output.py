"""The file of a run: its layout, other tools' view of it, and what a bad one gets."""

import random
import shutil
import warnings

import h5py
import numpy as np
import pytest
from conftest import ROOT
from result_files import Gas, datasets

MIXTURE = """
box = {size = [9, 10, 11], boundary = ["periodic", "wall", "periodic"]}
species.rotor = {shape = "rotor", count = 60, end_radius = [0.5, 0.3], end_mass = [1, 0.25]}
species.sphere = {shape = "sphere", count = 40, radius = 0.4}
run.time = 25
output = {snapshot_interval = 2, sample_interval = 0.5}
"""


@pytest.fixture(scope="module")
def mixture(module_rotorgas):
    return module_rotorgas.simulate(MIXTURE)


def test_frames_and_samples_fall_at_zero_every_multiple_and_the_end(mixture):
    data = datasets(mixture)
    assert list(data["bodies/time"]) == [*range(0, 25, 2), 25]
    assert list(data["series/time"]) == [k / 2 for k in range(51)]
    assert data["bodies/rotor/roll_axis"].shape == (14, 60, 3)
    assert data["bodies/sphere/image"].dtype == np.int64
    assert "bodies/sphere/axis" not in data


@pytest.mark.parametrize("time, interval, count", [(0.3, 0.1, 4), (0.9, 0.3, 4), (1, 5, 2)])
def test_a_multiple_that_rounding_puts_beside_the_end_is_the_end(rotorgas, time, interval, count):
    data = datasets(rotorgas.simulate(MIXTURE, f"run.time={time}",
                                      f"output.snapshot_interval={interval}",
                                      f"output.sample_interval={interval}"))
    for times in (data["bodies/time"], data["series/time"]):
        assert (len(times), times[0], times[-1]) == (count, 0, time)


def test_an_interval_of_zero_keeps_the_last_frame(rotorgas, mixture):
    data = datasets(rotorgas.simulate(MIXTURE, "output.snapshot_interval=0"))
    assert list(data["bodies/time"]) == [25]
    assert (data["bodies/rotor/axis"][0] == datasets(mixture)["bodies/rotor/axis"][-1]).all()


def test_every_dataset_has_a_description_and_a_checksum(mixture):
    with h5py.File(mixture) as file:
        for name in datasets(mixture):
            assert len(file[name].attrs["description"]) > 10, name
            assert file[name].fletcher32 or file[name].shape == (), name
        assert list(file["parameters"].attrs["box_size"]) == [9, 10, 11]
        assert file["parameters"].attrs["format_version"] == 5


def test_energy_and_overlaps_recomputed_from_the_frames(mixture):
    gas = Gas(mixture)
    for frame in range(gas.frames):
        assert gas.energy(frame) == pytest.approx(gas.data["series/energy"][0], rel=1e-13)
        assert gas.deepest_overlap(frame) < 1e-9
    positions = gas.of("rotor", "position")
    assert (positions >= 0).all() and (positions <= gas.size).all()
    gas.of("sphere", "position")[0, 1] = gas.of("sphere", "position")[0, 0] + [0.1, 0, 0]
    assert gas.deepest_overlap(0) == pytest.approx(0.7 / 0.6)  # the check itself can fail


def test_h5md_structure(mixture):
    with h5py.File(mixture) as file:
        assert list(file["h5md"].attrs["version"]) == [1, 1]
        assert file["h5md/creator"].attrs["name"] == b"rotorgas"
        assert list(file["particles"]) == ["trajectory"]
        group = file["particles/trajectory"]
        assert list(group["box"].attrs["boundary"]) == [b"periodic", b"none", b"periodic"]
        for element in ("velocity", "image", "box/edges"):
            assert group[f"{element}/step"] == group["position/step"]
            assert group[f"{element}/time"] == group["position/time"]
        assert list(group["species"]) == [0] * 120 + [1] * 40
        assert list(group["mass"]) == [1, 0.25] * 60 + [1] * 40
        assert list(group["radius"]) == [0.5, 0.3] * 60 + [0.4] * 40
        assert (group["image/value"][:, 1:120:2] == file["bodies/rotor/image"][()]).all()
        bonds = file["connectivity/bonds"]
        assert bonds[()].tolist() == [[2 * k, 2 * k + 1] for k in range(60)]
        assert file[bonds.attrs["particles_group"]] == group


@pytest.mark.parametrize("boundary", ["wall", "periodic"])
def test_mdanalysis_finds_the_positions_and_the_box(rotorgas, boundary):
    file = rotorgas.simulate(MIXTURE, f"box.boundary={boundary}")
    gas = Gas(file)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import MDAnalysis
        universe = MDAnalysis.Universe(str(file))
    assert (len(universe.atoms), len(universe.trajectory)) == (160, 14)
    for step in universe.trajectory:
        centres, velocities, _, _ = gas.ends(step.frame)
        np.testing.assert_allclose(universe.atoms.positions, centres, rtol=1e-6, atol=1e-9)
        np.testing.assert_allclose(universe.atoms.velocities, velocities, rtol=1e-6, atol=1e-9)
        np.testing.assert_allclose(step.dimensions, [9, 10, 11, 90, 90, 90], rtol=1e-6)
        assert step.time == gas.data["bodies/time"][step.frame]


def test_a_large_system_is_stored_in_pieces(rotorgas):
    gas = Gas(rotorgas.simulate("""
        box = {packing_fraction = 0.01, boundary = "periodic"}
        species.rotor = {shape = "rotor", count = 50001}
        run.time = 0.1
        output = {snapshot_interval = 0.1, sample_interval = 0.1}"""))
    start, end = gas.of("rotor", "position") + gas.of("rotor", "image") * gas.size
    flown = np.abs(end - start - 0.1 * gas.of("rotor", "velocity")[0]).max(axis=1) < 1e-12
    assert 0.95 < flown.mean() < 1
    np.testing.assert_allclose(gas.data["particles/trajectory/position/value"][1], gas.ends(1)[0],
                               rtol=1e-6, atol=1e-9)
    assert gas.energy(1) == pytest.approx(gas.data["series/energy"][0], rel=1e-13)


def test_any_name_of_a_species_stays_one_name(rotorgas):
    names = ["a/b", "time", "..", "né 100%"]
    config = "box.size = 8\nrun.time = 2\n" + "".join(
        f'species."{name}" = {{shape = "rotor", count = 3}}\n' for name in names)
    file = rotorgas.simulate(config)
    rotorgas("run", "run.toml", "--resume", "--set", "run.time=3")
    assert sorted(rotorgas.json("analyze", file, "--json")["species"]) == sorted(names)
    with h5py.File(file) as opened:
        assert sorted(opened["bodies"]) == ["%2E.", "%74ime", "a%2Fb", "né 100%25", "time"]


def test_progress_and_summary(rotorgas):
    rotorgas.write("gas.toml", MIXTURE)
    done = rotorgas("run", "gas.toml")
    assert "energy drift" in done.stdout and "Wrote gas.h5md" in done.stdout
    quiet = rotorgas("run", "gas.toml", "-o", "new/folder/gas.h5md", "--quiet")
    assert (quiet.stdout, quiet.stderr) == ("", "")
    process = rotorgas.start("run", "gas.toml", "--force", "--threads", 1, "--set", "run.time=1e5",
                             "--set", "output.snapshot_interval=0")
    line = process.stderr.readline()
    process.kill()
    process.communicate()
    assert "impacts/s" in line and "left" in line and "\033" not in line


@pytest.mark.parametrize("arguments, cause", [
    (["--set", "box.sise=3"], "box.sise"), (["--threads", "0"], "--threads"),
    (["--walltime", "soon"], "--walltime"), (["--resume", "--force"], "choose one"),
    (["-o", "."], "regular file"), (["-o", "gas.toml", "--force"], "replace the config"),
    (["--colour"], "--colour"), (["--set", "output.snapshot_interval=1e-9"], "limit")])
def test_bad_input_exits_2_and_touches_no_file(rotorgas, arguments, cause):
    config = rotorgas.write("gas.toml", MIXTURE)
    assert cause in rotorgas("run", "gas.toml", *arguments, status=2).stderr
    assert list(rotorgas.folder.iterdir()) == [config]
    assert config.read_text() == MIXTURE


def test_a_bad_file_gets_a_message_that_names_its_fault(rotorgas, mixture):
    whole = mixture.read_bytes()
    bad = rotorgas.folder / "bad.h5md"

    def message():
        return rotorgas("analyze", bad, status=2).stderr

    assert "No such file" in message()
    for contents, fault in [(b"", "empty"), (whole[:30], "truncated"), (whole[:-1], "truncated"),
                            (MIXTURE.encode(), "not an HDF5 file")]:
        bad.write_bytes(contents)
        assert fault in message()
    with h5py.File(bad, "w") as file:
        file["parameters/mine"] = 1
    assert "not a rotorgas result" in message()
    bad.write_bytes(whole)
    with h5py.File(bad, "r+") as file:
        file["parameters"].attrs["format_version"] = 6
    assert "newer" in message()
    bad.write_bytes(whole.replace(b"count = 60", b"count = 61"))
    assert "damaged" in message()
    with h5py.File(mixture) as file:
        place = file["bodies/rotor/velocity"].id.get_chunk_info(0).byte_offset
    bad.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1:])
    assert "damaged" in message() and "bodies/rotor/velocity" in message()
    with h5py.File(bad) as file, pytest.raises(OSError):
        file["bodies/rotor/velocity"][0]


def test_no_flipped_bit_changes_a_result_unnoticed(rotorgas):
    file = rotorgas.simulate(MIXTURE, "run.time=1")
    whole = file.read_bytes()
    expected = rotorgas("analyze", file, "--json").stdout
    dice = random.Random(1)
    refused = 0
    for _ in range(60):
        damaged = bytearray(whole)
        damaged[dice.randrange(len(whole))] ^= 1 << dice.randrange(8)
        file.write_bytes(damaged)
        done = rotorgas("analyze", file, "--json", status=None)
        assert done.returncode == 2 or (done.returncode, done.stdout) == (0, expected)
        refused += done.returncode == 2
    assert refused > 30


def test_a_file_of_format_1_is_read_and_extended(rotorgas):
    file = shutil.copy(ROOT / "tests/cases/format-1.h5md", rotorgas.folder / "old.h5md")
    before = datasets(file)
    summary = rotorgas.json("analyze", file, "--json")
    assert summary["state_hash"] == before["parameters/state_hash"].item().decode()
    assert summary["impacts"] == before["series/impacts"][-1] > 0
    assert summary["compressibility"]["mean"] == pytest.approx(
        before["results/compressibility"][0], rel=1e-14)
    rotorgas.write("old.toml", before["parameters/config"].item().decode())
    rotorgas("run", "old.toml", "--resume", "--set", "run.time=6")
    after = Gas(file)
    assert list(after.data["bodies/time"]) == [0, 2, 4, 6]
    assert (after.of("rotor", "axis")[:3] == before["bodies/rotor/axis"]).all()
    assert after.energy(3) == pytest.approx(after.energy(0), rel=1e-13)
