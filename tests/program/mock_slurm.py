"""As much of Slurm as an ensemble's script meets. Run as a program, this is sbatch, squeue or
scontrol, whose output follows that of Slurm 22.05. The class Slurm is the scheduler.

scripts/check slurm tries the real one."""

import json
import os
import re
import signal
import subprocess
import sys

FIELDS = {"partition": "Partition", "account": "Account", "qos": "QOS", "time": "TimeLimit",
          "reservation": "Reservation", "constraint": "Features", "cpus-per-task": "CPUs/Task",
          "mem": "MinMemoryNode"}


def load(path):
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def save(path, jobs):
    with open(path, "w", encoding="utf-8") as file:
        json.dump(jobs, file)


def sbatch(jobs, words):
    if words and not words[-1].startswith("-"):
        with open(words.pop(), encoding="utf-8") as file:
            script = file.read()
    else:
        script = sys.stdin.read()
    job = {"id": len(jobs) + 1, "script": script, "state": "queued", "dependency": ""}
    for word in re.findall(r"^#SBATCH +(\S+)", script, re.M) + words:
        name, _, value = word.removeprefix("--").partition("=")
        job[name] = value
    jobs.append(job)
    save(os.environ["MOCK_SLURM"], jobs)
    if os.environ.get("REQUEUE_IN_SBATCH"):
        os.killpg(0, signal.SIGKILL)  # the scheduler gave the job a process group of its own
    print(job["id"])


def squeue(jobs, words):
    if os.environ.get("REQUEUE_IN_SQUEUE") and "--all" in words:
        os.kill(os.getpid(), signal.SIGTERM)  # the signal has yet to reach the job's shell
    asked = dict(word.removeprefix("--").partition("=")[::2] for word in words)
    for job in jobs:
        if "Format" in asked and asked["jobs"].split("_")[0] == str(job["id"]):
            print(job["output"])
        elif asked.get("format") == "%F %E %j" and job["state"] == "queued":
            print(job["id"], job["dependency"] + "(unfulfilled)", job["job-name"])


def scontrol(jobs, words):
    job = jobs[int(words[-1].split("_")[0]) - 1]
    if job["state"] != "queued":
        sys.exit("slurm_load_jobs error: Invalid job id specified")
    throttle = job["array"].partition("%")[2]
    print(f"JobId={job['id']} {throttle and f'ArrayTaskThrottle={throttle} '}"
          f"JobName={job['job-name']}")
    shown = dict(job, mem=f"{int(job['mem']) / 1024:.2f}G" if "mem" in job else 0)
    for option, name in FIELDS.items():
        print(f"   {name}={shown.get(option, '(null)')}")
    print("   WorkDir=/a Licenses=b\n")


class Slurm:
    """Runs the jobs one at a time in `folder`, and forgets each as soon as it ends."""

    def __init__(self, folder):
        self.folder = folder
        self.state = folder / "jobs.json"
        save(self.state, [])
        (folder / "bin").mkdir()
        for name in ("sbatch", "squeue", "scontrol"):
            command = folder / "bin" / name
            command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -IS "{__file__}" {name} "$@"\n')
            command.chmod(0o755)
        self.environment = dict(os.environ, PATH=f"{folder}/bin:{os.environ['PATH']}",
                                MOCK_SLURM=str(self.state))

    def jobs(self, name=""):
        return [job for job in load(self.state) if job["job-name"].startswith(name)]

    def arrays(self):
        return [job for job in self.jobs() if "array" in job]

    def update(self, number, **changes):
        jobs = self.jobs()
        jobs[number - 1].update(changes)
        save(self.state, jobs)

    def submit(self, script, *options):
        subprocess.run([script, *options], cwd=self.folder, env=self.environment, check=True)

    def start(self, job, task=None, **more):
        """Runs a job's script from its beginning, and returns the exit status."""
        spooled = self.folder / "slurm_script"
        spooled.write_text(job["script"])
        more.update(SLURM_JOB_ID=str(job["id"]), SLURM_CPUS_PER_TASK=job["cpus-per-task"])
        if task is not None:
            more.update(SLURM_ARRAY_JOB_ID=str(job["id"]), SLURM_ARRAY_TASK_ID=str(task),
                        SLURM_ARRAY_TASK_MIN="0")
        return subprocess.run(["bash", spooled], cwd=self.folder, env=self.environment | more,
                              start_new_session=True, check=False).returncode

    def is_due(self, job):
        """Cancels it if it never will be."""
        if "singleton" in job["dependency"] and any(
                other["id"] < job["id"] and other["state"] == "queued"
                for other in self.jobs(job["job-name"])):
            return False
        for kind, number in re.findall(r"after(\w+):(\d+)", job["dependency"]):
            state = self.jobs()[int(number) - 1]["state"]
            if state == "queued":
                return False
            if kind == "ok" and state != "completed":
                self.update(job["id"], state="cancelled")
                return False
        return True

    def run(self, choose=lambda due: due[0], requeue=False):
        """Empties the queue. With `requeue`, each job and task is killed in every sbatch that it
        calls, comes to its end, is killed in squeue, and comes to its end again."""
        def finish(job, task):
            for _ in range(5 * requeue):
                if self.start(job, task, REQUEUE_IN_SBATCH="1") != -signal.SIGKILL:
                    self.start(job, task, REQUEUE_IN_SQUEUE="1")
                    break
            return self.start(job, task)

        while due := [job for job in self.jobs() if job["state"] == "queued" and self.is_due(job)]:
            assert len(self.jobs()) < 30, "the chain does not end"
            job = choose(due)
            last = job.get("array", "").partition("%")[0].partition("-")[2]
            codes = [finish(job, task) for task in (range(int(last) + 1) if last else [None])]
            self.update(job["id"], state="failed" if any(codes) else "completed")


if __name__ == "__main__":
    commands = {"sbatch": sbatch, "squeue": squeue, "scontrol": scontrol}
    commands[sys.argv[1]](load(os.environ["MOCK_SLURM"]), sys.argv[2:])
