"""The package as a guest in a script's process: its signals, folder, exit and HDF5."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from conftest import import_package, wait_until
from preloading import preloadable

rg = import_package()

GAS = {"box": {"size": 9}, "species": {"a": {"shape": "rotor", "count": 40}}, "run": {"time": 2}}
TOML = "box.size = 9\nspecies.a = {shape = 'rotor', count = 40}\nrun.time = 2"
ENDLESS = GAS | {"run": {"time": 1e7}, "output": {"snapshot_interval": 0, "sample_interval": 100}}
PRELUDE = f"""
import os, pathlib, signal, sys, threading, rotorgas
GAS, ENDLESS = {GAS}, {ENDLESS}
def ready(now):
    if now.impacts:
        pathlib.Path("ready").touch()
"""


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def default_signals():
    for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGUSR1, signal.SIGXCPU):
        signal.signal(number, signal.SIG_DFL)


def script(text, send=None, **environment):
    """The status, output and errors of a script, which is sent a signal once it is ready."""
    with subprocess.Popen([sys.executable, "-B", "-c", PRELUDE + text], stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True, env=os.environ | environment,
                          preexec_fn=default_signals) as process:
        try:
            if send:
                wait_until(Path("ready").exists, process)
                process.send_signal(send)
            output, errors = process.communicate(timeout=120)
        finally:
            process.kill()
    return process.returncode, output, errors


def assert_has_a_checkpoint(file):
    stopped, gas = rg.open(file), rg.Simulation(GAS)
    assert stopped.time > 0 and not stopped.finished and not Path(f"{file}.lock").exists()
    gas.advance_to(stopped.time + 1)
    resumed = rg.run(ENDLESS, file, set={"run.time": gas.time}, resume=True)
    assert resumed.state_hash == gas.state_hash


@pytest.mark.parametrize("name", ["SIGTERM", "SIGUSR1", "SIGHUP", "SIGXCPU"])
def test_a_batch_systems_signal_gives_a_checkpoint_and_exit_75(name):
    assert script("""
try:
    rotorgas.run(ENDLESS, "gas.h5md", progress=ready)
    print("went on")
finally:
    print("tidied")""", signal.Signals[name]) == (
        75, "tidied\n", f"Stopped by {name}: resume=True carries on\n")
    assert_has_a_checkpoint("gas.h5md")


def test_so_it_does_for_an_ensemble():
    status, _, errors = script("rotorgas.ensemble(ENDLESS | {'ensemble': {'replicas': 9}}, 'study',"
                               "threads=1, progress=ready)", signal.SIGUSR1)
    assert (status, errors) == (75, "Stopped by SIGUSR1: the same call carries on\n")
    parts, = Path().glob("study/runs/*/*.parts")
    assert rg.open(parts.with_suffix("")).time > 0 and not list(Path().rglob("*.lock"))


def test_so_it_does_for_runs_on_other_threads():
    status, output, _ = script("""
begun = set()
def simulate(name):
    def progress(now):
        if now.impacts:
            begun.add(name)
        if len(begun) == 2:
            ready(now)
    rotorgas.run(ENDLESS, name, threads=1, progress=progress)
print("buffered")
for name in ("a.h5md", "b.h5md"):
    threading.Thread(target=simulate, args=[name]).start()
threading.Event().wait()""", signal.SIGTERM)
    assert (status, output) == (75, "buffered\n")
    assert_has_a_checkpoint("a.h5md")
    assert_has_a_checkpoint("b.h5md")


def test_a_checkpoint_that_fails_after_a_signal_is_no_stop():
    status, _, errors = script("""
import resource
def fill_the_disk(now):
    if now.impacts:
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        os.kill(os.getpid(), signal.SIGTERM)
rotorgas.run(ENDLESS, "gas.h5md", progress=fill_the_disk)""")
    assert status == 1 and "File too large" in errors


def test_a_scripts_own_handlers_are_left_to_it():
    status, output, _ = script("""
import faulthandler
signal.signal(signal.SIGTERM, lambda *_: sys.exit(3))
signal.signal(signal.SIGHUP, signal.SIG_IGN)
faulthandler.register(signal.SIGUSR1, sys.stdout)
steps = [signal.SIGHUP, signal.SIGUSR1, 0, 0, signal.SIGTERM]
rotorgas.run(ENDLESS, "gas.h5md", progress=lambda now: now.impacts and steps
             and os.kill(os.getpid(), steps.pop(0)))""")
    assert status == 3 and "most recent call first" in output
    assert_has_a_checkpoint("gas.h5md")


def test_signals_kill_as_before_in_a_forked_child_and_after_the_call():
    assert script("""
def fork(now):
    if (child := os.fork()) == 0:
        signal.raise_signal(signal.SIGTERM)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    signal.raise_signal(signal.SIGUSR1)
    raise LookupError
try:
    rotorgas.run(ENDLESS, "gas.h5md", threads=1, progress=fork)
except SystemExit:
    print(rotorgas.run(GAS, "next.h5md").finished, flush=True)
signal.raise_signal(signal.SIGTERM)""")[:2] == (-signal.SIGTERM, "-15\nTrue\n")


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """A folder that becomes the current one as soon as a call has handed its work to a thread."""
    folder, start = tmp_path / "elsewhere", rg._job.threading.Thread.start
    folder.mkdir()
    monkeypatch.setattr("threading.Thread.start", lambda self: (os.chdir(folder), start(self)))
    return folder


def test_outputs_go_where_the_call_was_made(tmp_path, elsewhere):
    Path("gas.toml").write_text(TOML)
    for call, name in [(lambda: rg.run(GAS, "dict.h5md"), "dict.h5md"),
                       (lambda: rg.run("gas.toml"), "gas.h5md"),
                       (lambda: rg.ensemble("gas.toml", "study"), "study")]:
        os.chdir(tmp_path)
        assert call().path == tmp_path / name
    assert {path.name for path in tmp_path.iterdir()} == {
        "gas.toml", "dict.h5md", "gas.h5md", "study", "elsewhere"}
    assert list(elsewhere.iterdir()) == []


def test_starts_come_from_where_the_call_was_made(tmp_path, elsewhere):
    first = rg.run(GAS, "first.h5md")
    rg.run(GAS, "first.h5md", set={"seed": 9})  # a namesake, elsewhere
    for config, settings in [(GAS | {"initial": {"from": "first.h5md"}}, None),
                             (GAS, {"initial.from": "first.h5md"}),
                             (GAS, {"initial": {"from": Path("first.h5md")}})]:
        for call in (rg.check, rg.Simulation):
            os.chdir(tmp_path)
            assert call(config, set=settings).config["initial"]["from"] == str(first.path)
    os.chdir(tmp_path)
    point, = rg.ensemble(GAS | {"sweep": {"initial.from": ["first.h5md"]}}, "study").points
    assert point.parameters == {"initial.from": "first.h5md"}
    assert point.config["initial"]["from"] == str(first.path)


def test_results_and_the_paths_that_they_give_outlast_a_change_of_folder(tmp_path):
    run, study = rg.run(GAS, "gas.h5md"), rg.ensemble(GAS, "study")
    paths = [run.export("gas.xyz"), run.report("gas.html").path, run.copy("copy.h5md").path,
             study.report("study.html").path, next(study.points[0].replicas()).path]
    assert list(rg.table(["gas.h5md", Path("study")])["file"]) == ["gas.h5md", "study"]
    (tmp_path / "gone").mkdir()
    os.chdir("gone")
    (tmp_path / "gone").rmdir()
    assert all(path.is_file() for path in paths)
    assert run.curves(since=1).keys() == study.curves(since=1)[0].keys()
    assert study.points[0]["series/time"][-1] == 2
    assert rg.run(GAS, tmp_path / "again.h5md").state_hash == run.state_hash
    with pytest.raises(rg.InputError, match="^config: sead"):
        rg.check(GAS | {"sead": 1})


def test_python_exits_cleanly_with_daemon_threads_in_every_call():
    status, _, errors = script("""
import copy
run, study = rotorgas.run(GAS, "gas.h5md"), rotorgas.ensemble(GAS, "study")
gases = [rotorgas.Simulation(GAS) for _ in range(3)]
inside = threading.Semaphore(0)
def once_inside():
    first = [inside.release]
    return lambda now: getattr(now, "impacts", 1) and first and first.pop()()
def for_ever(call):
    call()
    inside.release()
    while True:
        call()
def stay(impacts):
    inside.release()
    threading.Event().wait()
calls = [lambda: gases[0].advance_to(1e9, once_inside()), lambda: gases[1].advance_to(1e9, stay),
         lambda: rotorgas.run(ENDLESS, "daemon.h5md", progress=once_inside()),
         lambda: rotorgas.ensemble(ENDLESS, "daemons", progress=once_inside())]
calls += [lambda call=call: for_ever(call) for call in [
    lambda: copy.deepcopy(gases[2]).bodies(), lambda: rotorgas.check(GAS), run.summary,
    lambda: rotorgas.open("gas.h5md")["series/time"], lambda: study.average(lambda run: run.time),
    run.report, lambda: run.export("gas.xyz", force=True), lambda: study.curves(since=1)]]
for call in calls:
    threading.Thread(target=call, daemon=True).start()
for call in calls:
    inside.acquire()
sys.exit(7)""", PYTHONWARNINGS="ignore")
    assert (status, errors) == (7, "")
    assert_has_a_checkpoint("daemon.h5md")
    assert not [*Path().rglob("*.lock"), *Path().rglob("*.tmp")]


LEFT_OPEN = """
import h5py
def hold():
    file = h5py.File("mine.h5", "w", libver="latest")
    file["numbers"] = [1, 2, 3]
    written.set()
    threading.Event().wait()
written = threading.Event()
threading.Thread(target=hold, daemon=True).start()
written.wait()
"""


def assert_hdf5_closed_the_users_file():
    with h5py.File("mine.h5") as file:
        assert file["numbers"][()].tolist() == [1, 2, 3]


def test_a_file_that_h5py_has_open_is_closed_at_exit():
    assert script("rotorgas.run(GAS, 'gas.h5md')" + LEFT_OPEN) == (0, "", "")
    assert_hdf5_closed_the_users_file()


def test_so_it_is_after_any_of_our_writes_has_failed(tmp_path):
    # The limit on sizes fails a write in each part of the file, the last of them while it closes.
    size = rg.run(GAS, "whole.h5md").path.stat().st_size
    status, output, errors = script(LEFT_OPEN + f"""
import resource
for most in [*range(0, {size}, {size // 12}), {size - 1}]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, -1))
    try:
        rotorgas.run(GAS, "gas.h5md")
    except rotorgas.RunError as error:
        print(str(error).split(": ")[-1])
resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
print([file.name for file in h5py.h5f.get_obj_ids(types=h5py.h5f.OBJ_FILE)])""")
    assert (status, errors) == (0, "")
    assert set(output.splitlines()) == {"File too large", "[b'mine.h5']"}
    assert not Path("gas.h5md").exists()
    assert_hdf5_closed_the_users_file()


def test_a_write_that_fails_once_is_never_passed_over(rotorgas):
    library = preloadable("faulty_disk", rotorgas.folder)
    rotorgas.write("gas.toml", TOML)
    calls = int(rotorgas("run", "gas.toml", "-q", env=os.environ | library).stderr.split()[-1])
    for call in range(3, calls - 2, calls // 20):
        faulty = os.environ | library | {"FAULT": "once", "FAULT_AT": str(call)}
        errors = rotorgas("run", "gas.toml", "-q", "-o", "new.h5md", status=1, env=faulty).stderr
        assert errors.endswith(": Input/output error\n") and not Path("new.h5md").exists()


def test_a_damaged_file_leaves_nothing_to_complain_of_at_exit():
    file = rg.run(GAS, "gas.h5md").path
    file.write_bytes(file.read_bytes().replace(b"description", b"descriptiom"))
    status, _, errors = script("rotorgas.open('gas.h5md')")
    assert status == 1 and "is damaged" in errors.splitlines()[-1]


def test_the_process_and_hdf5_keep_their_settings():
    status, output, errors = script("""
import ctypes, locale, h5py
def settings():
    environment = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.CDLL(None), "environ")
    lines = pathlib.Path("/proc/self/status").read_text().splitlines()
    return (list(iter((environment[k] for k in range(10**6)).__next__, None)), os.getcwd(),
            locale.setlocale(locale.LC_ALL),
            h5py.h5p.create(h5py.h5p.FILE_ACCESS).get_file_locking(),
            [line for line in lines if line.startswith(("SigCgt", "SigIgn", "SigBlk", "Umask"))])
h5py._errors.unsilence_errors()
threading.Thread().start()  # the C library takes two signals of its own for the first
before = settings()
run = rotorgas.run(GAS, "gas.h5md")
with h5py.File("gas.h5md", "a"):
    print(settings() == before)
pathlib.Path("cut.h5md").write_bytes(run.path.read_bytes()[:9000])
try:
    rotorgas.open("cut.h5md")
except rotorgas.InputError:
    print("ours was silent", file=sys.stderr, flush=True)
h5py.File("absent.h5")""")
    assert output == "True\n" and errors.startswith("ours was silent\nHDF5-DIAG"), errors


def test_a_run_may_be_closed_while_h5py_calls_back_on_another_thread():
    assert script("""
import h5py, time
run, visiting = rotorgas.run(GAS, "gas.h5md"), threading.Event()
def visit(name):
    visiting.set()
    while run._open:
        time.sleep(0.001)
    return name
visitor = threading.Thread(target=h5py.File("gas.h5md").visit, args=[visit])
visitor.start()
visiting.wait()
run.close()""") == (0, "", "")
