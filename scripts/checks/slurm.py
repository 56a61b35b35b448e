"""Ensembles under a real Slurm, whose jobs are disturbed.

It starts Debian's slurm-wlm, and gives it ensembles whose jobs are interrupted, requeued at random,
changed, cancelled and submitted twice. Each must end as on one machine.

The daemons run in network, mount, host-name and process namespaces that this script makes. They
see only loopback, read no configuration of the machine, and end with the script. It needs root.
"""

import argparse
import math
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from result_files import differing
from running import PROGRAM, ROOT, scratch

SLURM = """
ClusterName=rotorgas
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
AuthInfo=cred_expire=5  # the wait of a requeued job
MinJobAge=86400
SlurmUser=root
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000 Features=fast
PartitionName=all Nodes=localhost Default=YES State=UP
PartitionName=other Nodes=localhost State=UP
"""
SWEEP = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.rotor = {shape = "rotor", count = 500}
run.time = 150
ensemble.replicas = 6
sweep."box.packing_fraction" = [0.1, 0.2]
"""
# The hot start is soon over, but its cost is overestimated. So no shard does the others' runs, and
# cheap runs take several rounds. The target finds both their length and their number.
STUDY = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.sphere = {shape = "sphere", count = 32}
impact.restitution = 0.8
thermostat = {temperature = 1, rate = 1}
initial.temperature = 1e10
run = {time = 20, max_time = 40, equilibration = 10}
output.sample_interval = 0.5
ensemble = {target.pressure = 0.007, max_replicas = 40}
"""
# It lingers, so that many requeues come after a submission that the job has not yet heard of.
SLOW_SBATCH = """#!/bin/sh
answer=$(env -u SLURM_RESTART_COUNT {sbatch} "$@") || exit
mark=$0.$SLURM_JOB_ID-${{SLURM_RESTART_COUNT:-0}}
touch "$mark"; sleep 0.5; rm "$mark"
echo "$answer"
"""
OPTIONS = ["--partition=other", "--account=physics", "--time=17", "--mem=1536", "--nice=3",
           "--constraint=fast", "--job-name=Ann's gas", "--comment=for the thesis",
           "--mail-type=END,FAIL", "--mail-user=ann", "--output=task %A-%a.log"]
KEPT = ["Partition=other", "Account=physics", "TimeLimit=00:17:00", "MinMemoryNode=1.50G", "Nice=3",
        "Features=fast", "Comment=for the thesis", "MailType=END,FAIL", "MailUser=ann",
        "Contiguous=1"]


def call(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 600
    while not condition():
        if time.monotonic() > deadline:
            logs = "".join(path.read_text() for path in Path().glob("*.log"))
            sys.exit(f"gave up waiting for {what}\n{logs}")
        time.sleep(0.1)


def start_slurm(folder: Path) -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"] or os.getpid() != 1:
        sys.exit("refusing to start daemons without authentication outside private namespaces")
    call("ip", "link", "set", "lo", "up")
    # Slurm resolves names only if the host has an address besides 127.0.0.1.
    call("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
    socket.sethostname("localhost")
    (folder / "slurm.conf").write_text(SLURM.format(folder=folder))
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    for daemon, room in [("slurmctld", "state"), ("slurmd", "spool")]:
        (folder / room).mkdir()
        with (folder / f"{daemon}.log").open("w") as log:
            subprocess.Popen([daemon, "-D"], stdout=log, stderr=log)
    wait_for("the node", lambda: "idle" in subprocess.run(
        ["sinfo", "-h"], capture_output=True, text=True, check=False).stdout)


def exit_code(job: str) -> str:
    return call("scontrol", "show", "job", job).split(" ExitCode=")[1].split(":")[0]


def require_result(out: Path, alone: str) -> None:
    if names := differing(out / "ensemble.h5", Path(alone, "ensemble.h5")):
        sys.exit(f"the result differs from one machine's in {', '.join(names)}")


def check_interruption() -> None:
    Path("sweep.toml").write_text(SWEEP)
    out = Path("Ann's sweep $HOME 100%j")
    script = call(PROGRAM, "ensemble", "sweep.toml", "-o", out, "--slurm", "3", "--quiet")

    job = call("sbatch", "--parsable", script)
    wait_for("task 1", (out / "shard-1-of-3.lock").exists)
    call("scancel", "--batch", "--signal=USR1", f"{job}_1")  # as the time limit's warning does
    wait_for("the first array", lambda: not call("squeue", "-h"))
    codes = [exit_code(f"{job}_{task}") for task in range(3)]
    partial = call(PROGRAM, "analyze", out)
    print(f"First submission: the tasks exit with {', '.join(codes)}.\n{partial}\n")
    merges = list(Path().glob("rotorgas-merge-*.log"))
    if codes != ["0", "75", "0"] or "missing" not in partial or len(merges) != 1:
        sys.exit("the interrupted task did not stop cleanly, or no job merged")

    call("bash", script)
    wait_for("the second array", lambda: not call("squeue", "-h"))
    print(f"Second submission:\n{call(PROGRAM, 'analyze', out)}\n")
    (merge,) = set(Path().glob("rotorgas-merge-*.log")).difference(merges)
    if exit_code(merge.stem.split("-")[-1]) != "0":
        sys.exit(f"the merging job failed:\n{merge.read_text()}")
    call(PROGRAM, "ensemble", "sweep.toml", "-o", "alone", "--quiet")
    require_result(out, "alone")
    print("The result equals one machine's in every dataset.\n")


def field(job: str, name: str) -> str:
    """From a line of scontrol's, or "" if it has none."""
    found = re.search(rf"\b{name}=(\S+)", job)
    return found[1] if found else ""


def array_of(job: str) -> int:
    return int(field(job, "ArrayJobId") or 0)


def all_jobs() -> list[str]:
    return [job for job in call("scontrol", "-o", "show", "job").splitlines() if "JobId" in job]


class Study:
    """STUDY in a folder of its own, and the jobs that come after it is prepared."""

    def __init__(self, name: str) -> None:
        self.out = Path(name)
        self.script = self.out / "slurm.sh"
        call(PROGRAM, "ensemble", "study.toml", "-o", name, "--slurm", "4", "--quiet")
        self.script.write_text(
            self.script.read_text().replace("#SBATCH", "#SBATCH --contiguous\n#SBATCH", 1))
        self.earlier = {field(job, "JobId") for job in all_jobs()}

    def submit(self, throttle: int, last: int = 3) -> str:
        return call("sbatch", "--parsable", f"--array=0-{last}%{throttle}", *OPTIONS, self.script)

    def judge(self, throttle: int, first: int = 1, cancelled: str = "") -> None:
        """Requires one chain of rounds with this throttle after the `first` arrays."""
        wait_for("the last job", lambda: not call("squeue", "-h"))
        jobs = [job for job in all_jobs() if field(job, "JobId") not in self.earlier]
        tasks = [job for job in jobs if array_of(job)]
        throttles = {array_of(job): field(job, "ArrayTaskThrottle") for job in tasks}
        later = sorted(throttles)[first:]
        others = Counter(field(job, "JobName").split("-")[1] for job in jobs if job not in tasks)
        failed = [job for job in tasks if field(job, "JobState") != "COMPLETED"
                  and str(array_of(job)) != cancelled]
        print(f"{self.out}: {len(throttles)} arrays with the throttles "
              f"{' '.join(throttles[array] or 'none' for array in sorted(throttles))}, "
              f"{len(tasks)} tasks of which {len(failed)} failed, "
              f"{others['merge']} merging and {others['next']} planning jobs", flush=True)
        if failed or set(others.values()) != {len(throttles)}:
            sys.exit("a task failed, or an array has not one merging and one planning job:\n"
                     + call("squeue", "--states=all", "--format=%12i %30j %10T %V %e"))
        if not later or any(field(a, "EndTime") > field(b, "SubmitTime")
                            for a in tasks for b in tasks if later[0] <= array_of(a) < array_of(b)):
            sys.exit("there was no second round, or two rounds were queued at once")
        if any(throttles[array] != str(throttle) for array in later):
            sys.exit("a round lost the throttle")
        for job in jobs:
            own = ["JobName=Ann's gas", f"/task {array_of(job)}-"] if job in tasks else []
            if lost := [option for option in KEPT + own if option not in job]:
                sys.exit(f"a job lost {', '.join(lost)}:\n{job}")
        if exit_code(str(max(int(field(job, "JobId")) for job in jobs if job not in tasks))) != "0":
            sys.exit("the last job failed")
        require_result(self.out, "plain")


def check_requeues(seed: int) -> None:
    """Half of the starts of a job are requeued at a random moment, and half of those that come to
    a submission are requeued in it."""
    study = Study(f"seed-{seed}")
    chance = random.Random(seed)
    due: dict[tuple[str, str, bool], float] = {}
    requeues: Counter[str] = Counter()
    most_running = 0

    def disturb() -> bool:
        nonlocal most_running
        queue = [line.split("|") for line in call(
            "squeue", "-h", "-O", "JobID:|,JobArrayID:|,RestartCnt:|,State:|,Name:").splitlines()]
        running = [(job, task, start, "task" if "_" in task else name.split("-")[1])
                   for job, task, start, state, name in queue if state == "RUNNING"]
        most_running = max(most_running, sum(kind == "task" for *_, kind in running))
        for job, task, start, kind in running:
            submitting = Path(f"bin/sbatch.{job}-{start}").exists()
            if (moment := (job, start, submitting)) not in due:
                wait = 0 if submitting else 2 * chance.random()**2
                due[moment] = time.monotonic() + chance.choice([wait, math.inf])
            if due[moment] > time.monotonic():
                continue
            if subprocess.run(["scontrol", "requeue", "Incomplete", task],
                              capture_output=True, check=False).returncode == 0:
                requeues.update([kind] + ["submitting"] * submitting)
        return not queue

    study.submit(throttle=2)
    wait_for("the requeued jobs", disturb)
    print(f"seed-{seed}: requeued {requeues['task']} tasks, {requeues['merge']} merging and "
          f"{requeues['next']} planning jobs, {requeues['submitting']} of them in a submission; "
          f"at most {most_running} tasks ran at once")
    study.judge(throttle=2)
    if most_running > 2 or not requeues:
        sys.exit("more tasks ran than the throttle allows, or none was requeued")


def check_changes() -> None:
    study = Study("twice")
    for _ in range(2):
        study.submit(throttle=2, last=2)  # without task 3, so that a further round is certain
    study.judge(throttle=2, first=2)

    study = Study("cancelled-and-throttled")
    first = study.submit(throttle=1)
    wait_for("a run", lambda: list(study.out.glob("runs/*/*")))
    call("scancel", first)
    second = study.submit(throttle=1)
    wait_for("a second task", Path(f"task {second}-1.log").exists)
    # It applies the change, and complains of the tasks that have ended.
    subprocess.run(["scontrol", "update", f"JobId={second}", "ArrayTaskThrottle=3"],
                   capture_output=True, check=False)
    study.judge(throttle=3, first=2, cancelled=first)


def check(folder: Path, seeds: list[int], only_requeues: bool) -> None:
    os.chdir(folder)
    start_slurm(folder)
    if not only_requeues:
        check_interruption()
    Path("study.toml").write_text(STUDY)
    call(PROGRAM, "ensemble", "study.toml", "-o", "plain", "--threads", "1", "--quiet")
    if not only_requeues:
        check_changes()
    Path("bin").mkdir()
    Path("bin/sbatch").write_text(SLOW_SBATCH.format(sbatch=shutil.which("sbatch")))
    Path("bin/sbatch").chmod(0o755)
    os.environ["PATH"] = f"{folder / 'bin'}:{os.environ['PATH']}"
    for seed in seeds:
        check_requeues(seed)
    print("Each was one chain of jobs, and equals one machine's result in every dataset.")


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3], help="of the requeues")
    parser.add_argument("--only-requeues", action="store_true")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args(arguments)
    if options.inside:
        check(options.inside, options.seeds, options.only_requeues)
        return 0
    if os.geteuid() != 0 or not all(map(shutil.which, ["slurmctld", "slurmd", "sbatch", "ip"])):
        sys.exit("this needs root, and Debian's packages slurm-wlm and iproute2")
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith(("SLURM", "SBATCH"))}
    with scratch() as folder:
        return subprocess.call(
            ["unshare", "--net", "--uts", "--pid", "--fork", "--kill-child", "--mount-proc",
             sys.executable, "-B", str(ROOT / "scripts/check"), "slurm", "--inside", str(folder),
             *arguments],
            env=dict(environment, ROTORGAS=str(PROGRAM)))
