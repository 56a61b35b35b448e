"""What only one file holds outlasts every command that is not forced."""

import os
import shutil

import gsd.hoomd
import h5py
import numpy as np
import pytest
from conftest import ROOT, scratch
from result_files import datasets, differing

GAS = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.ball = {shape = "sphere", count = 12}
run = {time = 10, equilibration = 0}
output = {snapshot_interval = 4, sample_interval = 3}
"""
STUDY = GAS + 'ensemble.replicas = 4\n[sweep]\n"box.packing_fraction" = [0.1, 0.2, 0.3]\n'


def words(settings):
    return [word if word.startswith("--") else f"--set={word}" for word in settings]


def extend(rotorgas, time, *settings, **options):
    return rotorgas("run", "gas.toml", "--resume", "--threads", 1, f"--set=run.time={time}",
                    *words(settings), **options)


def study(rotorgas, *settings, config=STUDY, **options):
    rotorgas.write("study.toml", config)
    return rotorgas("ensemble", "study.toml", "-o", "out", "--threads", 1, *words(settings),
                    **options)


def sweep(*values):
    return f"sweep.box.packing_fraction={list(values)}"


def points(rotorgas, source="out/ensemble.h5"):
    return {point["parameters"]["box.packing_fraction"]: point
            for point in rotorgas.json("analyze", source, "--json")["points"]}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def gas(rotorgas):
    return rotorgas.simulate(GAS, name="gas")


@pytest.fixture(scope="module")
def reference(module_rotorgas):
    study(module_rotorgas)
    return module_rotorgas.folder / "out"


@pytest.fixture
def out(rotorgas, reference):
    return shutil.copytree(reference, rotorgas.folder / "out")


# Ensembles

def test_averages_stay_until_an_extension_covers_them(rotorgas, out):
    before = points(rotorgas)
    for shard in (0, 1):
        assert points(rotorgas) == before
        study(rotorgas, "run.time=20", f"--shard={shard}/2")
        study(rotorgas, "run.time=20", "--merge", status=None)
    after = points(rotorgas)
    assert all(after[key]["replicas"] == 4 and after[key]["impacts"] > before[key]["impacts"]
               for key in before)


def test_a_length_that_was_never_reached_does_not_bind_a_cleared_folder(rotorgas, out):
    before = points(rotorgas)
    study(rotorgas, "run.time=20", "--shard=0/2")
    shutil.rmtree(out / "runs")
    study(rotorgas)
    assert points(rotorgas) == before


def test_a_cleared_point_keeps_its_target_and_is_named_in_another_span(rotorgas):
    study(rotorgas, sweep(0.3), "ensemble.target={compressibility=0.5}", "run.time=40")
    shutil.rmtree(rotorgas.folder / "out" / "runs")
    study(rotorgas, sweep(0.2), "run.time=40")
    assert points(rotorgas)[0.3]["target_met"] and "target_met" not in points(rotorgas)[0.2]
    found = rotorgas.json("analyze", "out", "--from", 5, "--json")["points"]
    assert [point["replicas"] for point in found] == [4, 0]


def test_points_whose_runs_were_cleared_stay_beside_a_new_one(rotorgas, out):
    before, stored = points(rotorgas), datasets(out / "ensemble.h5")
    shutil.rmtree(out / "runs")
    assert "3 of its 4 points" in study(rotorgas, sweep(0.4)).stderr
    after = points(rotorgas)
    assert list(after) == [0.4, 0.1, 0.2, 0.3] and after == points(rotorgas, "out")
    assert {key: after[key] for key in before} == before
    now = datasets(out / "ensemble.h5")
    for name in filter(lambda name: name.startswith("points/00000"), stored):
        np.testing.assert_array_equal(now[name.replace("00000", "00001")], stored[name], name)
    np.testing.assert_array_equal(now["table/results/pressure"][1:],
                                  stored["table/results/pressure"])
    assert "Nothing has changed" in study(rotorgas, sweep(0.4)).stdout
    rotorgas("report", "out")
    study(rotorgas, sweep(0.4), "--force")
    assert list(points(rotorgas)) == [0.4]


def test_a_shard_and_a_merge_leave_the_averages_of_more_replicas(rotorgas, out, reference):
    before = points(rotorgas)
    shutil.rmtree(out / "runs")
    study(rotorgas, "--shard=0/2")
    study(rotorgas, "--merge", status=75)
    assert points(rotorgas) == points(rotorgas, "out") == before
    study(rotorgas, "--shard=1/2")
    assert differing(out / "ensemble.h5", reference / "ensemble.h5") == []


def test_fewer_replicas_and_points_replace_only_what_the_runs_can_give_again(rotorgas, out):
    before = points(rotorgas)
    (out / "runs" / before[0.1]["id"] / "replica-000003.h5md").unlink()
    scratch(out / "runs" / before[0.3]["id"] / "replica-000001.h5md", "series/energy")
    study(rotorgas, "ensemble.replicas=2", sweep(0.1, 0.2))
    after = points(rotorgas)
    assert (after[0.1], after[0.2]["replicas"], after[0.3]) == (before[0.1], 2, before[0.3])
    study(rotorgas, "ensemble.replicas=2", sweep(0.1))
    assert list(points(rotorgas)) == [0.1, 0.3]
    study(rotorgas, "ensemble.replicas=2", sweep(0.1), "--force", "--shard=0/2")
    study(rotorgas, "ensemble.replicas=2", sweep(0.1))
    assert [point["replicas"] for point in points(rotorgas).values()] == [2]


@pytest.mark.parametrize("settings, config, cause", [
    (["run.time=5"], STUDY, "run.time"), (["run.equilibration=2"], STUDY, "run.equilibration"),
    (["run.time=20", "ensemble.replicas=2"], STUDY, "fewer but longer"),
    (["sweep.initial.temperature=[1]"], GAS, "other keys")], ids=range(4))
def test_a_plan_with_no_place_for_cleared_points_is_refused(rotorgas, out, settings, config, cause):
    shutil.rmtree(out / "runs")
    before = contents(out)
    assert cause in study(rotorgas, *settings, config=config, status=2).stderr
    assert contents(out) == before


def test_averages_that_lose_their_place_unforeseen_are_set_aside(rotorgas, out):
    before = points(rotorgas)
    longer = ("run.time=20", "ensemble.replicas=2")
    study(rotorgas, *longer, "--shard=0/2")
    shutil.rmtree(out / "runs")
    assert "ensemble.h5.aside-1" in study(rotorgas, *longer).stderr
    assert points(rotorgas, "out/ensemble.h5.aside-1") == before
    assert points(rotorgas)[0.1]["time"] == 20


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_the_cleared_ensemble_of_an_earlier_release_is_kept(rotorgas, release):
    stored = ROOT / f"tests/cases/release-{release}"
    out = shutil.copytree(stored / "study", rotorgas.folder / "out")
    shutil.rmtree(out / "runs")
    with h5py.File(out / "ensemble.h5", "r+") as file:
        file.copy("points/00001/results/pressure", "points/00001/results/mine")
    before, old = points(rotorgas), (out / "ensemble.h5").read_bytes()
    study(rotorgas, sweep(0.3), config=(stored / "study.toml").read_text())
    after = points(rotorgas)
    assert list(after) == [0.3, 0.1, 0.2] and {key: after[key] for key in before} == before
    now = datasets(out / "ensemble.h5")
    assert list(now["points/00002/results/mine"]) == list(now["points/00002/results/pressure"])
    assert (out / "ensemble.h5.aside-1").read_bytes() == old


def test_additions_follow_their_point(rotorgas, out):
    before = points(rotorgas)
    with h5py.File(out / "ensemble.h5", "r+") as file:
        point = file["points/00001"]
        point.attrs["note"] = "the odd one"
        point["results/fit"] = [1.0, 2.0, 3.0]
        point["results/fit"].attrs["description"] = "My fit"
        file["fit"] = h5py.SoftLink("/points/00001/results/fit")
        file.attrs["row"] = file["table/results/pressure"].regionref[1]
    for values, place in [((0.2, 0.1), "points/00000"), ((0.1,), f"kept/{before[0.2]['id']}"),
                          ((0.3, 0.1, 0.2), "points/00002")]:
        study(rotorgas, sweep(*values))
        assert points(rotorgas) == {value: before[value] for value in values}
        with h5py.File(out / "ensemble.h5") as file:
            assert file[place].attrs["note"] == "the odd one"
            assert file["fit"] == file[f"{place}/results/fit"] and list(file["fit"]) == [1, 2, 3]
            row = file.attrs["row"]
            assert file[row][row].flat[0] == before[0.2]["pressure"]["mean"]


@pytest.mark.parametrize("name, dataset", [("ensemble.h5", "points/00000/series/energy"),
                                           ("runs/*/replica-000002.h5md", "series/energy")])
def test_a_damaged_file_is_set_aside(rotorgas, out, reference, name, dataset):
    path = min(out.glob(name))
    for number in (1, 2):
        damaged = scratch(path, dataset)
        assert f"set aside as {path.name}.aside-{number}" in study(rotorgas).stderr
        assert path.with_name(f"{path.name}.aside-{number}").read_bytes() == damaged
        assert differing(out / "ensemble.h5", reference / "ensemble.h5") == []


def test_a_replica_that_the_user_has_extended_is_set_aside(rotorgas, out, reference):
    replica = min(out.glob("runs/*/*.h5md"))
    rotorgas.write("gas.toml", datasets(replica)["parameters/config"].item().decode())
    extend(rotorgas, 50, f"--output={replica}")
    longer = replica.read_bytes()
    study(rotorgas)
    assert replica.with_name(replica.name + ".aside-1").read_bytes() == longer
    assert differing(out / "ensemble.h5", reference / "ensemble.h5") == []


def test_a_users_files_outlast_the_tidying_of_a_folder(rotorgas, out, gas):
    extend(rotorgas, 1e5, "--walltime=0", status=75)
    own = [min(out.glob("runs/*")) / "notes.txt", out / "ensemble.h5.tmp",
           out / "ensemble.h5.20240131.tmp", out / "ensemble.h5.lock",
           *(rotorgas.folder / f"gas.h5md.{ending}" for ending in
             ("lock", "tmp", "20240131.tmp", "parts/state.h5.old", "parts/segment-notes.txt"))]
    for path in own:
        path.write_text("mine")
        os.utime(path, (0, 0))  # a temporary is removed only once it is old
    extend(rotorgas, 30)
    study(rotorgas, "seed=7", sweep(0.1), "--force")
    assert [path.read_text() for path in own] == ["mine"] * len(own)
    assert len(list(out.glob("runs/*/replica*"))) == 4


# Exports

@pytest.mark.parametrize("name", ["a.csv", "a.xyz", "a.gsd", "a.psf", "a.html"])
def test_an_output_that_has_changed_is_replaced_only_by_force(rotorgas, gas, name):
    other = rotorgas.simulate(GAS, "seed=5", "species.ball.count=13", name="other")
    command, output = "report" if name.endswith("html") else "export", rotorgas.folder / name
    rotorgas(command, gas, "-o", name)
    first = output.read_bytes()
    rotorgas(command, other, "-o", name)
    second = output.read_bytes()
    assert first != second
    (rotorgas.folder / f"link-{name}").symlink_to(name)
    for edited, target in [(first + b"\n", name), (first[:-2], name),
                           (first[:-20] + bytes([first[-20] ^ 1]) + first[-19:], f"link-{name}")]:
        output.write_bytes(edited)
        assert "--force" in rotorgas(command, other, "-o", target, status=2).stderr
        assert output.read_bytes() == edited
    rotorgas(command, other, "-o", name, "--force")
    assert output.read_bytes() == second


def test_a_gsd_with_appended_frames_stays(rotorgas, gas):
    rotorgas("export", gas, "-o", "a.gsd")
    with gsd.hoomd.open(rotorgas.folder / "a.gsd", "rb+") as frames:
        frames.append(frames[0])
    rotorgas("export", gas, "-o", "a.gsd", status=2)
    with gsd.hoomd.open(rotorgas.folder / "a.gsd", "rb") as frames:
        assert len(frames) == 5


@pytest.mark.parametrize("name", ["slurm.sh", "slurm-*.toml"])
def test_an_edited_slurm_script_stays(rotorgas, name):
    study(rotorgas, "--slurm=2")
    study(rotorgas, "--slurm=3")
    out = rotorgas.folder / "out"
    path, = out.glob(name)
    path.write_text(path.read_text() + "# module load hdf5\n")
    before = contents(out)
    assert path.name in study(rotorgas, "--slurm=3", "ensemble.replicas=9", status=2).stderr
    assert contents(out) == before
    study(rotorgas, "--slurm=3", "--force")
    assert "module load" not in path.read_text()


# Extensions

def add_everything(file):
    """All kinds of thing that h5py can add, which assert_has_everything() looks for."""
    file["results/myZ"] = [1.5, 0.1]
    file["results/myZ"].attrs["description"] = "The mean of my own"
    file.copy("results/pressure", "results/old_pressure")
    file["results/fits/slope"] = 0.25
    file["checkpoint/note"] = 3.5
    file["results/pressure"].attrs["checked"] = True
    file["h5md/author"].attrs["name"] = "Ann"
    file["a_series"] = file["series"]
    file["a_energy"] = file["series/energy"]

    mine = file.create_group("mine", track_order=True)
    mine["z_pair"] = np.dtype([("a", "i2"), ("b", "f4")])
    mine["z_pair"].attrs["use"] = "pairs"
    mine["loop"] = mine
    for name in ("typed", "also_typed"):
        mine.create_dataset(name, data=[(1, 2.0)], dtype=mine["z_pair"])
    file.create_dataset("early_typed", (1,), dtype=mine["z_pair"])
    mine.attrs.create("typed", (3, 4.0), dtype=mine["z_pair"])
    mine.attrs["nothing"] = h5py.Empty("f4")
    for number in range(20):
        mine["typed"].attrs[f"word{number}"] = "é" * number
    mine.create_dataset("packed", data=np.arange(999), compression="lzf")
    mine.create_dataset("sparse", (99,), "f8", chunks=(9,), fletcher32=True)[:9] = 1
    mine["sparse"].attrs["description"] = "Only begun"
    mine["soft"] = h5py.SoftLink("/series/time")
    mine["far"] = h5py.ExternalLink("other.h5", "/x")

    mine["axis"] = [5.0, 6.0]
    mine["axis"].make_scale("which")
    file["results/myZ"].dims[0].attach_scale(mine["axis"])
    file["series/time"].make_scale("time")
    file["series/energy"].dims[0].attach_scale(file["series/time"])
    file["series/energy"].dims[0].label = "t"

    targets = [file["series/energy"].ref, mine.ref, file["results/myZ"].ref, h5py.Reference()]
    mine.create_dataset("objects", data=targets, dtype=h5py.ref_dtype, compression="gzip")
    mine.create_dataset("table", data=np.array([(7, targets[2])],
                                               [("n", "i4"), ("to", h5py.ref_dtype)]))
    regions = [file["series/time"].regionref[1:3], file["series/time"].regionref[-2:],
               mine["packed"].regionref[5:8], file["bodies/time"].regionref[...],
               file["results/pressure"].regionref[:]]
    mine.create_dataset("regions", data=regions, dtype=h5py.regionref_dtype)
    file.attrs["favourite"] = file["results/pressure"].ref
    return [list(file[region][region]) for region in regions]


def assert_has_everything(file, regions):
    mine = file["mine"]
    assert list(file["results/myZ"]) == [1.5, 0.1] and file["results/fits/slope"][()] == 0.25
    assert list(file["results/old_pressure"]) == regions[-1] != list(file["results/pressure"])
    assert file["checkpoint/note"][()] == 3.5 and file["results/pressure"].attrs["checked"]
    assert file["h5md/author"].attrs["name"] == "Ann"
    assert file["a_series"] == file["series"] and file["a_energy"] == file["series/energy"]
    assert list(mine)[:4] == ["z_pair", "loop", "typed", "also_typed"] and mine["loop"] == mine
    for kind in (mine["typed"].id.get_type(), mine["also_typed"].id.get_type(),
                 file["early_typed"].id.get_type(), mine.attrs.get_id("typed").get_type()):
        assert h5py.h5o.get_info(kind).addr == h5py.h5o.get_info(mine["z_pair"].id).addr
    assert mine["z_pair"].attrs["use"] == "pairs" and mine["typed"][0].tolist() == (1, 2.0)
    assert mine.attrs["typed"].tolist() == (3, 4.0) and mine.attrs["nothing"] == h5py.Empty("f4")
    assert [mine["typed"].attrs[f"word{k}"] for k in range(20)] == ["é" * k for k in range(20)]
    assert list(mine["packed"]) == list(range(999)) and mine["sparse"][()].sum() == 9
    assert mine["soft"] == file["series/time"]
    assert mine.get("far", getlink=True).filename == "other.h5"
    assert file["results/myZ"].dims[0]["which"] == mine["axis"]
    energy, time = file["series/energy"], file["series/time"]
    assert energy.dims[0]["time"] == time and h5py.h5ds.is_attached(energy.id, time.id, 0)
    assert energy.dims[0].label == "t"
    assert [file[target] for target in mine["objects"][:3]] == [energy, mine, file["results/myZ"]]
    assert not mine["objects"][3]
    assert file[mine["table"][0]["to"]] == file["results/myZ"]
    assert [list(file[region][region]) for region in mine["regions"]] == regions
    assert file[mine["regions"][0]] == time
    assert file[file.attrs["favourite"]] == file["results/pressure"]


@pytest.mark.parametrize("release", [None, "0.1", "0.2"])
def test_an_extension_keeps_every_kind_of_addition(rotorgas, gas, release):
    if release:
        for ending in (".toml", ".h5md"):
            shutil.copy(ROOT / f"tests/cases/release-{release}/everything{ending}",
                        gas.with_suffix(ending))
    summary = rotorgas.json("analyze", gas, "--json")
    with h5py.File(gas, "r+") as file:
        regions = add_everything(file)
    assert rotorgas.json("analyze", gas, "--json") == summary
    for more in (7, 11):
        extend(rotorgas, summary["time"] + more)
        with h5py.File(gas) as file:
            assert_has_everything(file, regions)


def test_an_addition_with_no_place_left_goes_among_the_kept(rotorgas):
    gas = rotorgas.simulate(GAS.replace("10, equilibration = 0", "1"), name="gas")
    with h5py.File(gas, "r+") as file:
        reasons = file["withheld/reason"][()]
        file["withheld/reason"].attrs["seen"] = 1
        del file["results/pressure"]
        file["results/pressure"] = [7.0, 0.0]
        file["results/temperature"].attrs["description"] = "In my units"
    extend(rotorgas, 3000)
    with h5py.File(gas) as file:
        assert list(file["kept/results/pressure"]) == [7, 0] != list(file["results/pressure"])
        assert file["results/temperature"].attrs["description"] == "In my units"
        assert "withheld" not in file and file["kept/withheld/reason"].attrs["seen"] == 1
        assert file["kept/withheld/reason"][()] == reasons


def test_an_addition_that_cannot_be_copied_is_refused_at_once(rotorgas, gas):
    with h5py.File(gas, "r+") as file:
        file.create_dataset("words", data=["word"] * 999, compression="lzf")
    before = contents(rotorgas.folder)
    assert "/words" in extend(rotorgas, 1e5, status=2, timeout=60).stderr
    assert contents(rotorgas.folder) == before


@pytest.mark.parametrize("interval, times", [(4, [0, 4, 8, 10, 12, 16, 20, 21]),
                                             (0, [10, 16, 21])])
def test_an_extension_keeps_the_last_frame(rotorgas, interval, times):
    spacing = f"output.snapshot_interval={interval}"
    gas = rotorgas.simulate(GAS, spacing, name="gas")
    before = datasets(gas)
    extend(rotorgas, 16, spacing, "--walltime=0", status=75)
    extend(rotorgas, 16, spacing)
    extend(rotorgas, 21, spacing)
    after = datasets(gas)
    assert list(after["bodies/time"]) == times
    assert list(after["particles/trajectory/box/edges/step"]) == list(range(len(times)))
    for name in filter(lambda name: name.startswith(("bodies/", "particles/")), before):
        np.testing.assert_array_equal(after[name][:len(before[name])], before[name], name)
    assert differing(gas, rotorgas.simulate(GAS, spacing, "run.time=21")) == []


def test_an_extension_that_ends_at_once_has_its_last_frame_once(rotorgas):
    target = "run.target={compressibility = 0.5}"
    gas = rotorgas.simulate(GAS, target, "run.time=101", name="gas")
    for longest in (1000, 2000):
        extend(rotorgas, 101, target, f"run.max_time={longest}")
        assert list(datasets(gas)["bodies/time"][-3:]) == [96, 100, 101]
    extend(rotorgas, 105)
    assert list(datasets(gas)["bodies/time"][-4:]) == [100, 101, 104, 105]


def test_a_partly_filled_dataset_is_no_damage(rotorgas, out, reference):
    replica = min(out.glob("runs/*/*.h5md"))
    with h5py.File(replica, "r+") as file:
        file.create_dataset("series/mine", (99,), "f8", chunks=(9,), fletcher32=True)[:9] = 1
    rotorgas("analyze", replica)
    assert "Ran 0 and reused 12" in study(rotorgas).stdout
    assert differing(out / "ensemble.h5", reference / "ensemble.h5") == []
    study(rotorgas, "run.time=12")
    assert datasets(replica)["series/mine"].sum() == 9


@pytest.mark.parametrize("earlier", [False, True])
def test_a_stopped_run_leaves_a_result_that_has_taken_its_name(rotorgas, gas, earlier):
    if not earlier:
        gas.unlink()
    extend(rotorgas, 1e5, "--walltime=0", status=75)
    other = rotorgas.simulate(GAS, "seed=5", name="other").rename(gas).read_bytes()
    assert "move one" in extend(rotorgas, 30, status=2).stderr
    assert gas.read_bytes() == other


def test_parts_that_a_kill_left_beside_their_result_do_not_undo_it(rotorgas, gas):
    gas.unlink()
    extend(rotorgas, 1e5, "--walltime=0", status=75)
    parts = gas.with_name("gas.h5md.parts")
    left = shutil.copytree(parts, rotorgas.folder / "left")
    extend(rotorgas, 30)
    left.rename(parts)
    with h5py.File(gas, "r+") as file:
        file["mine"] = 1
    result = gas.read_bytes()
    extend(rotorgas, 30)
    assert gas.read_bytes() == result and not parts.exists()


def test_a_copy_among_the_results_of_release_0_2_outlasts_an_extension(rotorgas):
    for name in ("walled.toml", "walled.h5md"):
        shutil.copy(ROOT / "tests" / "cases" / "release-0.2" / name, rotorgas.folder)
    with h5py.File(rotorgas.folder / "walled.h5md", "r+") as file:
        file.copy("series/energy", "results/energy_series")
        file.create_dataset("results/mine", data=[1.0, 2], fletcher32=True)
        file["results/mine"].attrs["description"] = "My own"
        energy, time = file["series/energy"][()], file["parameters/time"][()]
    rotorgas("run", "walled.toml", "--resume", f"--set=run.time={1.1 * time}")
    with h5py.File(rotorgas.folder / "walled.h5md") as file:
        assert np.array_equal(file["results/energy_series"], energy)
        assert list(file["results/mine"]) == [1, 2]


def test_a_fill_value_of_variable_length_is_refused_and_not_corrupted(rotorgas, gas):
    with h5py.File(gas, "r+") as file:
        file.create_dataset("mine", (4,), h5py.string_dtype(), chunks=(2,), fillvalue=b"none")
    before = gas.read_bytes()
    assert "/mine" in extend(rotorgas, 20, status=2).stderr and gas.read_bytes() == before
