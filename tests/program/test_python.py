"""The Python package gives what the program gives, in Python's own terms."""

import json
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading

import h5py
import numpy as np
import pytest
from conftest import ROOT, import_package, wait_until

rg = import_package()

GAS = {"seed": 3,
       "box": {"packing_fraction": 0.2},
       "species": {"rotor": {"shape": "rotor", "count": 60},
                   "a/ball": {"shape": "sphere", "count": 40}},
       "run": {"time": 6.0, "equilibration": 1.0},
       "output": {"snapshot_interval": 2.0, "sample_interval": 0.25}}
TOML = """
seed = 3
box.packing_fraction = 0.2
species.rotor = {shape = "rotor", count = 60}
species."a/ball" = {shape = "sphere", count = 40}
run = {time = 6.0, equilibration = 1.0}
output = {snapshot_interval = 2.0, sample_interval = 0.25}
"""
SWEEP = {"sweep": {"box.packing_fraction": np.array([0.1, 0.2])}, "ensemble": {"replicas": 3}}
ENDLESS = {"run.time": 1e6, "output": {"snapshot_interval": 0, "sample_interval": 10}}


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return rg.ensemble(GAS | SWEEP, tmp_path_factory.mktemp("python") / "study")


def test_a_run_is_the_programs_whether_from_a_dict_or_a_path(rotorgas):
    file = rotorgas.simulate(TOML, "run.time=5")
    wanted = rotorgas.json("analyze", file, "--json")
    numpy_values = {"run.time": np.float32(5), "seed": np.int64(3)}
    assert rg.run(GAS, "dict.h5md", set=numpy_values, threads=2).summary() == wanted
    run = rg.run("run.toml", "path.h5md", set={"run": {"time": 5}}, threads=1)
    assert run.summary() == rg.open(file).summary() == wanted
    assert run.summary(2, 4) == rotorgas.json("analyze", file, "--json", "--from", 2, "--until", 4)
    assert str(run) == rotorgas("analyze", file).stdout
    assert rg.run(run.config, "again.h5md").state_hash == wanted["state_hash"]
    assert repr(run) == "<rotorgas.Run 'path.h5md': 40 a/ball, 60 rotor, finished at time 5>"
    assert rotorgas("--version").stdout == f"rotorgas {rg.__version__}\n"


def test_an_ensemble_is_the_programs(rotorgas, study):
    rotorgas.write("sweep.toml", TOML + 'ensemble.replicas = 3\n'
                                        'sweep."box.packing_fraction" = [0.1, 0.2]\n')
    rotorgas("ensemble", "sweep.toml", "-o", "sweep")
    wanted = rotorgas.json("analyze", "sweep", "--json")
    assert study.summary() == rg.open("sweep").summary() == wanted
    assert study.summary(since=3) == rotorgas.json("analyze", "sweep", "--json", "--from", 3)
    table = study.to_pandas()
    assert list(table["box.packing_fraction"]) == [0.1, 0.2]
    assert list(table["state_hash"]) == [point["state_hash"] for point in wanted["points"]]
    dense = wanted["points"][1]["compressibility"]
    assert table["compressibility.error"][1] == dense["error"]
    assert study.to_xarray()["compressibility"].sel({"box.packing_fraction": 0.2}) == dense["mean"]
    assert "2 points over box.packing_fraction, 6 finished runs" in repr(study)


def test_an_average_of_the_users_own_agrees_with_the_librarys(study):
    mean, error = study.average(lambda replica: replica["series/pressure"])
    for k, point in enumerate(study.points):
        np.testing.assert_allclose(mean[k], point["series/pressure"], rtol=1e-13)
        np.testing.assert_allclose(error[k], point["series/pressure_error"], atol=1e-13)
    assert study.average(lambda replica: 2).mean.tolist() == [2, 2]
    assert study.points[0].to_xarray()["pressure_error"].dims == ("time",)
    with pytest.raises(TypeError, match="number or an array"):
        study.average(lambda replica: None)
    with pytest.raises(ZeroDivisionError):
        study.average(lambda replica: 1 / 0)


def test_missing_replicas_are_left_out_with_a_warning_and_then_finished(study):
    with pytest.warns(rg.RotorgasWarning, match="missing"):
        part = rg.ensemble(GAS | SWEEP, "study", shard=(1, 2))
        seen = []
        part.average(lambda replica: seen.append(replica.state_hash) or 0)
    assert len(seen) == sum(point["replicas"] for point in part.summary()["points"]) == 3
    assert rg.ensemble(GAS | SWEEP, "study", shard=(0, 2)).summary() == study.summary()


def test_arrays_are_the_files_and_outlive_it_beside_h5py():
    observe = {"pair_distribution": True, "correlations": True, "profiles": True}
    run = rg.run(GAS | {"observe": observe}, "gas.h5md",
                 set={"box.boundary": ["periodic", "periodic", "wall"]})
    with h5py.File("gas.h5md") as file, rg.open("gas.h5md") as again:
        data, balls = again.to_xarray(), again.bodies("a/ball", 1)
        np.testing.assert_array_equal(run.bodies("rotor", None).axis, file["bodies/rotor/axis"])
        np.testing.assert_array_equal(run.to_pandas()["energy"], file["series/energy"])
        wanted = file["bodies/a%2Fball/velocity"][1]
    np.testing.assert_array_equal(balls.velocity, wanted)
    assert data["energy"].sel(time=6) == run["series/energy"][-1]
    assert data["pair_distribution.centres"].dims == ("r",)
    assert data["profiles.z.rotor.density_error"].dims == ("z",)
    assert data["correlations.rotor.velocity"].dims == ("lag_time",)
    assert data["distributions.rotor.speed.counts"].dims == ("time", "distributions.rotor.speed")
    with pytest.raises(rg.InputError, match="is closed"):
        again.summary()
    with pytest.raises(KeyError, match="did you mean series/energy"):
        run["series/energi"]
    with pytest.raises(IndexError, match="no frame 4"):
        run.bodies("rotor", 4)


def test_check_impacts_exports_and_pages_are_the_programs(rotorgas):
    file = rotorgas.simulate(TOML)
    checked = rg.check(GAS)
    assert str(checked) == rotorgas("check", "run.toml").stdout
    assert checked.cost["frames"] == 4 and checked.config["seed"] == 3
    cases = ROOT / "configs/impact.json"
    solved = rotorgas.json("impact", cases)
    case = json.loads(cases.read_text())["cases"][0]
    assert rg.impact(cases) == solved
    assert rg.impact([case | {"normal": np.array([0, 0, 1])}]) == solved["cases"][:1]
    run = rg.open(file)
    rotorgas("export", file, "-o", "program.xyz", "--frames", "1::2")
    exported = run.export("python.xyz", frames=slice(1, None, 2))
    assert exported.read_text() == (rotorgas.folder / "program.xyz").read_text()
    rotorgas("export", file, "-o", "program.csv")
    assert run.export("python.csv").read_text() == (rotorgas.folder / "program.csv").read_text()
    rotorgas("report", file)
    page = (rotorgas.folder / "run.html").read_text("utf-8")
    assert run.report().html == run.report("python.html").path.read_text("utf-8") == page
    assert "<script" not in run._repr_html_() and "&lt;script" in run._repr_html_()
    assert run.copy("copy.h5md").summary() == run.summary()


@pytest.mark.parametrize("arguments, error, words", [
    ({}, rg.InputError, "force=True replaces it, resume=True extends it"),
    ({"set": {"run.time": -1}}, rg.InputError, "^set: run.time"),
    ({"set": {"run.threads": 2}}, rg.InputError, "the argument threads="),
    ({"set": {"run.time": float("nan")}}, rg.InputError, "run.time"),
    ({"set": {"run.time": None}}, TypeError, "run.time"),
    ({"set": ["run.time=1"]}, TypeError, "set needs a dict"),
    ({"config": GAS | {"sead": 1}}, rg.InputError, "^config: sead"),
    ({"config": "absent.toml"}, rg.InputError, "absent.toml"),
    ({"config": 3}, TypeError, "a path or a dict"),
    ({"output": None}, rg.InputError, "needs an output"),
    ({"threads": 0}, rg.InputError, "threads"),
    ({"resume": True, "force": True}, rg.InputError, "choose one"),
    ({"resume": True, "set": {"seed": 4}}, rg.InputError, "seed")])
def test_a_bad_argument_is_named_and_loses_nothing(arguments, error, words):
    before = rg.run(GAS, "gas.h5md", set={"run.time": 2}).path.read_bytes()
    with pytest.raises(error, match=words):
        rg.run(**{"config": GAS, "output": "gas.h5md"} | arguments)
    assert rg.open("gas.h5md").path.read_bytes() == before


def assert_resumes_to_an_unbroken_run(file):
    stopped = rg.open(file)
    assert not stopped.finished and stopped.time > 0
    end = ENDLESS | {"run.time": stopped.time + 1}
    gas = rg.Simulation(GAS)
    gas.advance_to(end["run.time"])
    assert rg.run(GAS, file, set=end, resume=True).state_hash == gas.state_hash


def test_an_exception_in_the_progress_function_leaves_a_checkpoint():
    def give_up(progress):
        if progress.reached > 1:
            raise LookupError(threading.current_thread().name)

    with pytest.raises(LookupError, match="MainThread"):
        rg.run(GAS, "gas.h5md", set=ENDLESS, progress=give_up, threads=1)
    assert_resumes_to_an_unbroken_run("gas.h5md")


def test_walltime_returns_the_unfinished_run_and_progress_is_shown(capsys):
    with pytest.warns(rg.RotorgasWarning, match="resume=True") as caught:
        assert not rg.run(GAS, "gas.h5md", set=ENDLESS, walltime=0, progress=True).finished
    assert caught[-1].filename == __file__
    assert "of 1e+06" in capsys.readouterr().err


def interrupted(script, folder):
    """Sends Ctrl-C to a script once it has called ready(), and checks how it ends."""
    start = ("import signal, pathlib\n"
             "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
             "import rotorgas; ready = pathlib.Path('ready').touch\n")
    with subprocess.Popen([sys.executable, "-B", "-c", start + script], stderr=subprocess.PIPE,
                          text=True) as process:
        try:
            wait_until((folder / "ready").exists, process)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert process.returncode == -signal.SIGINT and errors.endswith("KeyboardInterrupt\n"), errors


def test_ctrl_c_leaves_a_checkpoint(tmp_path):
    interrupted(f"rotorgas.run({GAS}, 'gas.h5md', set={ENDLESS}, threads=1,"
                "progress=lambda now: now.reached > 1 and ready())", tmp_path)
    assert_resumes_to_an_unbroken_run("gas.h5md")


def test_ctrl_c_stops_an_ensemble(tmp_path):
    interrupted(f"rotorgas.ensemble({GAS | {'ensemble': {'replicas': 50}}}, 'study', threads=2,"
                f"set={ENDLESS}, progress=lambda now: now.impacts and ready())", tmp_path)
    assert 1 <= len(list(tmp_path.glob("study/runs/*/*.parts"))) <= 2


def test_ctrl_c_stops_a_simulation(tmp_path):
    interrupted(f"gas = rotorgas.Simulation({GAS}); ready(); gas.advance_to(1e9)", tmp_path)


@pytest.mark.parametrize("call", ["run(config, 'gas.h5md', threads=1)", "Simulation(config)"])
def test_ctrl_c_stops_a_long_placing_of_bodies(call, tmp_path):
    config = {"box": {"packing_fraction": 0.635}, "run": {"time": 1e-3},
              "species": {"ball": {"shape": "sphere", "count": 200_000}}}
    interrupted(f"import threading; threading.Timer(0.5, ready).start(); config = {config}\n"
                f"rotorgas.{call}", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["ready"]


def test_bench_times_a_dict():
    case = rg.bench(GAS, seconds=0.2, threads=1)["cases"][0]
    assert case["bodies"] == 100 and case["impacts_per_second"] > 0


def run_with_seed(seed):
    return rg.run(GAS, f"{seed}.h5md", set={"seed": seed, "run.tiles": 8}, threads=2)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_it_works_in_other_processes_after_it_has_used_threads_here(method, study):
    here = run_with_seed(3)
    with multiprocessing.get_context(method).Pool(1) as pool:
        there = pool.map_async(run_with_seed, [4, 5]).get(120)
        with pytest.raises(rg.InputError, match="exists"):
            pool.apply_async(run_with_seed, [3]).get(120)
    gas = rg.Simulation(GAS, set={"seed": 4})
    gas.advance_to(6)
    assert gas.state_hash == there[0].state_hash != here.state_hash
    assert pickle.loads(pickle.dumps(study)).summary() == study.summary()


def test_several_runs_make_the_table_of_analyze(rotorgas):
    files = [rotorgas.simulate("box.packing_fraction = 0.1\nrun.time = 4\n"
                               "species.a = {shape = 'sphere', count = 30}", f"seed={seed}",
                               name=f"seed{seed}") for seed in (1, 2)]
    table = import_package().table(files, since=1)
    printed = rotorgas.json("analyze", *files, "--from", 1, "--json")["points"]
    assert list(table["pressure"]) == [point["pressure"]["mean"] for point in printed]


def test_an_export_warns_of_what_its_format_cannot_hold(rotorgas):
    package = import_package()
    far = rotorgas.simulate("box = {size = 5, boundary = 'periodic'}\nrun.time = 1\n"
                            "species.ball.shape = 'sphere'\n"
                            "[[body]]\nposition = [1, 1, 1]\nimage = [2147483648, 0, 0]")
    with pytest.warns(package.RotorgasWarning, match="32 bits"):
        package.open(far).export(rotorgas.folder / "far.gsd")
