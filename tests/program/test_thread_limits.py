"""A limit that stops threads gives a message, or fewer threads, and never an abort."""

import os
import resource
import subprocess
import sys

import pytest
from conftest import import_package
from preloading import preloadable

rg = import_package()

GAS = """box.packing_fraction = 0.1
species.a = {shape = "sphere", count = 5000}
run.time = 0.1
"""
COMMANDS = [["run", "gas.toml"], ["ensemble", "gas.toml", "-o", "study"],
            ["bench", "gas.toml", "--seconds", "0.1"]]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return preloadable("few_threads", tmp_path_factory.mktemp("threads"))


@pytest.fixture(autouse=True)
def config(rotorgas):
    return rotorgas.write("gas.toml", GAS)


def few_threads(library, most):
    return {"env": os.environ | library | {"MOST_THREADS": str(most), "OPENBLAS_NUM_THREADS": "1"}}


@pytest.fixture(params=["addresses", "count"])
def limit(request, library):
    if request.param == "count":
        return few_threads(library, 12)
    return {"env": os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            "preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (4_096_000_000,) * 2)}


def python(script, folder, **options):
    done = subprocess.run([sys.executable, "-B", "-c", "import rotorgas\n" + script], cwd=folder,
                          capture_output=True, text=True, timeout=120, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


def state_hash(config):
    gas = rg.Simulation(config, threads=1)
    gas.advance_to(0.1)
    return gas.state_hash


@pytest.mark.parametrize("command", COMMANDS)
def test_too_many_threads_are_refused_before_anything_is_written(rotorgas, limit, command):
    done = rotorgas(*command, "--threads", 4096, status=2, **limit)
    assert "cannot start 4096 threads" in done.stderr
    assert [path.name for path in rotorgas.folder.iterdir()] == ["gas.toml"]


def test_python_refuses_them_and_goes_on(config, limit):
    *refusals, reached = python("""
for call, outputs in [(rotorgas.run, ["gas.h5md"]), (rotorgas.ensemble, ["study"]),
                      (rotorgas.bench, []), (rotorgas.Simulation, [])]:
    try:
        call("gas.toml", *outputs, threads=4096)
    except rotorgas.InputError as error:
        print(error)
import mmap
mmap.mmap(-1, 3_000_000_000, mmap.MAP_PRIVATE, prot=0).close()  # the trials have kept nothing
print(rotorgas.run("gas.toml", threads=4).state_hash)""", config.parent, **limit)
    assert [line[:25] for line in refusals] == ["cannot start 4096 threads"] * 4
    assert reached == state_hash(config)


def test_by_default_a_limit_gives_fewer_threads(rotorgas, config, library):
    # The program needs one more to write and one to watch, and Python one to write and one to work.
    limit = few_threads(library, 3)
    rotorgas("run", config, **limit)
    assert python("print(rotorgas.run('gas.toml', 'python.h5md').state_hash)", config.parent,
                  **limit) == [rg.open(config.with_suffix(".h5md")).state_hash]
    rotorgas("ensemble", config, "-o", "study", "--set", "ensemble.replicas=2", **limit)
    alone = few_threads(library, 1)
    assert rotorgas("analyze", "study", "--from", 0.05, **alone).stdout.splitlines() == python(
        "print(rotorgas._core.StoredEnsemble('study', 0.05, None).text(), end='')", config.parent,
        **alone)
    rotorgas("check", config, **alone)


@pytest.mark.parametrize("most", [1, 2])
def test_a_run_that_cannot_have_its_helpers_says_so(rotorgas, library, most):
    done = rotorgas("run", "gas.toml", status=1, **few_threads(library, most))
    assert "cannot start a thread" in done.stderr and "ulimit -u" in done.stderr


def test_room_that_is_taken_after_the_trial_gives_a_message(rotorgas, library):
    done = rotorgas("run", "gas.toml", "--threads", 16, "--set", "run.time=1000", status=1,
                    env=os.environ | library | {"STARVE_WORKERS": "1"})
    assert done.stderr.count("cannot start a thread") == 1


def test_pythons_workers_are_there_before_the_script_can_take_their_room(config, library):
    assert python("""
import threading
gas = rotorgas.Simulation({"box": {"size": 9}, "species": {"a": {"shape": "sphere", "count": 9}}},
                          threads=8)
big = rotorgas.Simulation("gas.toml", set={"run.tiles": 8}, threads=8)
try:
    while True:
        threading.Thread(target=threading.Event().wait, daemon=True).start()
except RuntimeError:
    big.advance_to(0.1)
print(big.state_hash)""", config.parent, **few_threads(library, 20)) == [state_hash(config)]
