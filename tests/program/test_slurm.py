"""The chain of jobs that an ensemble's script makes, under mock_slurm.py."""

import json
import random

import pytest
from conftest import assert_same_ensemble, wait_until
from mock_slurm import Slurm
from result_files import differing

GAS = """
box = {packing_fraction = 0.15, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 40}
run.time = 10
ensemble.replicas = 4
"""
# The hot start is soon over, but its cost is overestimated. So no shard does the others' runs, and
# cheap runs take several rounds. The target finds both their length and their number.
STUDY = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 16}
impact.restitution = 0.7
thermostat = {temperature = 1, rate = 1}
initial.temperature = 1e11
run = {time = 20, max_time = 40, equilibration = 10}
output.sample_interval = 0.5
ensemble = {target.pressure = 0.005, max_replicas = 16}
"""
OPTIONS = {"partition": "short", "account": "physics", "qos": "long", "reservation": "course",
           "time": "1-02:00:00", "mem": "1536", "cpus-per-task": "2"}
WORDS = [f"--{name}={value}" for name, value in OPTIONS.items()]


@pytest.fixture
def slurm(rotorgas):
    return Slurm(rotorgas.folder)


@pytest.fixture(scope="module")
def plain(module_rotorgas):
    module_rotorgas("ensemble", module_rotorgas.write("study.toml", STUDY), "-o", "plain",
                    "--threads", 1)
    return module_rotorgas.folder / "plain"


def prepare(rotorgas, config):
    rotorgas("ensemble", rotorgas.write("study.toml", config), "-o", "out", "--slurm", 2)
    return rotorgas.folder / "out/slurm.sh"


def assert_one_chain(slurm, first=1):
    """After the `first` arrays, each is submitted by the job that follows the one before."""
    arrays, planners = slurm.arrays(), slurm.jobs("rotorgas-next")
    assert len(arrays) == len(planners) == len(slurm.jobs("rotorgas-merge")) > first
    for array, planner in zip(arrays[first:], planners[first - 1:]):
        assert array["dependency"] == f"afterok:{planner['id']}" and array["state"] == "completed"
    assert planners[-1]["state"] == "completed"


def test_jobs_run_the_config_as_it_was_and_merge_once_however_they_are_requeued(rotorgas, slurm):
    (rotorgas.folder / "configs").mkdir()
    rotorgas.simulate(GAS, name="configs/start")
    config = rotorgas.write("configs/chain.toml",
                            GAS + 'initial = {from = "start.h5md", redraw_velocities = true}')
    rotorgas("ensemble", config, "-o", "alone", "--threads", 1)
    rotorgas("ensemble", config, "-o", "out", "--slurm", 2)
    config.write_text("half an edit")
    slurm.submit("out/slurm.sh", *WORDS)
    slurm.run(requeue=True)
    array, merge = slurm.jobs()
    assert array["open-mode"] == "append" and array["state"] == "completed"
    assert merge.items() >= dict(OPTIONS, chdir=str(rotorgas.folder), dependency="afterany:1",
                                 state="completed").items()
    assert not {"constraint", "licenses", "array"} & merge.keys()
    assert_same_ensemble(rotorgas.folder / "alone", rotorgas.folder / "out")


def test_the_script_keeps_odd_paths_whole(rotorgas, slurm):
    folder = rotorgas.folder / "it's $(touch oops) `x` \"a\"\nrole=%j;"
    rotorgas.write("gas.toml", GAS)
    command = ("ensemble", "gas.toml", "--set", 'box.boundary="periodic"', "-o")
    rotorgas(*command, "alone", "--threads", 1)
    rotorgas(*command, folder.name, "--slurm", 2)
    assert rotorgas.json("analyze", folder, "--json")["points"][0]["replicas"] == 0
    slurm.submit(folder / "slurm.sh")
    for task in (0, 1):
        assert slurm.start(slurm.jobs()[0], task) == 0
    (folder / "ensemble.h5").unlink()
    assert slurm.start(slurm.jobs()[1]) == 0
    assert differing(folder / "ensemble.h5", rotorgas.folder / "alone/ensemble.h5") == []
    assert not (rotorgas.folder / "oops").exists()
    assert "1001" in rotorgas(*command, "out", "--slurm", 5000).stderr
    assert "--array=0-1000\n" in (rotorgas.folder / "out/slurm.sh").read_text()
    assert json.loads((rotorgas.folder / "out/ensemble.json").read_text())["format_version"] == 5


def test_requeued_jobs_make_one_chain_with_the_options_of_the_first(rotorgas, slurm, plain):
    copy = rotorgas.write("mine.sh", prepare(rotorgas, STUDY).read_text().replace(
        "#SBATCH", "#SBATCH --exclusive\n#SBATCH", 1))
    copy.chmod(0o755)
    slurm.submit(copy, *WORDS, "--array=0-1%1", "--job-name=Ann's $gas", "--output=my %A_%a")
    copy.unlink()
    slurm.run(requeue=True)
    assert_one_chain(slurm)
    assert all(job.items() >= dict(OPTIONS, exclusive="").items() for job in slurm.jobs())
    assert {(job["array"], job["job-name"], job["output"]) for job in slurm.arrays()} == {
        ("0-1%1", "Ann's $gas", "my %A_%a")}
    assert_same_ensemble(plain, rotorgas.folder / "out")


def test_a_cancel_ends_the_chain_and_later_submissions_join(rotorgas, slurm, plain):
    script = prepare(rotorgas, STUDY)
    slurm.submit(script)
    slurm.start(slurm.jobs()[0], task=0)
    slurm.update(1, state="cancelled")
    slurm.run()
    assert [job["state"] for job in slurm.jobs()] == ["cancelled", "failed", "cancelled"]
    for _ in range(2):
        slurm.submit(script, "--array=0-0%2")
    for number in (4, 5):
        slurm.start(slurm.jobs()[number - 1], task=0)
        slurm.update(number, array="0-0%7", partition="long")  # as scontrol would
    slurm.run(choose=random.Random(1).choice)
    assert_one_chain(slurm, first=3)
    assert {(job["array"], job["partition"]) for job in slurm.arrays()[3:]} == {("0-1%7", "long")}
    assert_same_ensemble(plain, rotorgas.folder / "out")


def test_a_task_leaves_a_share_that_another_is_running(rotorgas, slurm):
    slurm.submit(prepare(rotorgas, GAS.replace("time = 10", "time = 1e6")))
    shard = ("ensemble", "study.toml", "-o", "out", "--shard", "1/2", "--threads", 1)
    other = rotorgas.start(*shard)
    try:
        wait_until(lambda: list(rotorgas.folder.glob("out/runs/*/*")), other)
        assert slurm.start(slurm.jobs()[0], task=1) == 0
        assert "same share" in rotorgas(*shard, status=2).stderr
    finally:
        other.kill()
        other.communicate()
