"""Random sequences of commands and of a user's own doings in one folder, none of which may lose
anything. Each starts in an empty folder, or in a copy of one that an earlier sequence left, so
long histories come about at the cost of short ones."""

import hashlib
import random
import re
import shutil
import zlib
from collections import Counter, namedtuple

import h5py
import numpy as np
import pytest
from conftest import Program

SEQUENCES = 500
GAS = """
box = {packing_fraction = 0.1, boundary = "periodic"}
species.ball = {shape = "sphere", count = 4, radius = 0.25}
output.sample_interval = 1
"""
STAGES = """
stage = [{time = 0.5}, {time = 1.0, temperature = 2.0, set = {"impact.restitution" = 0.9}}]
"""
EXPORTS = ["gas.csv", "gas.xyz", "gas.gsd", "gas.psf", "gas.html"]
RUNS = ["out/runs/*/*.h5md", "out/runs/*/pack-*.h5"]
# Where additions go. In an ensemble.h5 all but the first are under a point.
GROUPS = ["", "results/", "series/", "withheld/"]
CARRIERS = re.compile(r"(^|/)(results|withheld|\d{5}|[0-9a-f]{16}|compressibility|withheld/last)$")

Averages = namedtuple("Averages", "point time replicas digest")
Replica = namedtuple("Replica", "point number time")


def digest(*values):
    return hashlib.md5(b"".join(np.asarray(value).tobytes() for value in values)).hexdigest()


def contents(folder):
    """A checksum of each file."""
    return {path: zlib.crc32(path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def results_in(file, path):
    """The frames of a run, the replicas of a pack, and the averages of an ensemble's points."""
    if "replicas" in file:
        point, time = path.parts[path.parts.index("runs") + 1], file["parameters/time"][()]
        yield from (Replica(point, number, time) for number in file["replicas/number"])
        return
    if "bodies" in file:
        times, places = file["bodies/time"][()], file["bodies/ball/position"][()]
        yield from (("frame", time, digest(place)) for time, place in zip(times, places))
        if number := re.fullmatch(r"replica-(\d+).h5md", path.name):
            yield Replica(path.parent.name, int(number[1]), times[-1])
        return
    for point in file["points"].values():
        if count := point["replicas"][()]:
            absent = {*point["missing"][()], *point["failed"][()]}
            yield Averages(point["id"].asstr()[()], point["series/time"][-1],
                           frozenset(range(count + len(absent))) - absent,
                           digest(point["results/compressibility"], point["series/pressure"]))


def additions_in(file):
    """What each addition says, with the id of the point that it is on. Their names are unique."""
    def point_of(path):
        if place := re.search(r"points/\d{5}", path):
            return file[place[0] + "/id"].asstr()[()]
        return place[0] if (place := re.search(r"[0-9a-f]{16}", path)) else None

    def meaning(value):
        if isinstance(value, h5py.RegionReference):
            return value and digest(file[value][value])
        if isinstance(value, h5py.Reference):
            return value and file[value].name.rsplit("/")[-1]
        return digest(value)

    paths = []
    file.id.links.visit(lambda path: paths.append(path.decode()))
    for path in ["/", *filter(CARRIERS.search, paths)]:
        attributes = file[path].attrs
        for name in filter(lambda name: name.startswith("mine"), attributes):
            yield name, point_of(path), meaning(attributes[name])
    for path in paths:
        if not (name := path.rsplit("/")[-1]).startswith("mine"):
            continue
        item = file.get(path)
        if item is None or h5py.check_ref_dtype(item.dtype):
            yield name, point_of(path), item and meaning(item[0])
        else:
            scales = tuple(scale.name.rsplit("/")[-1] for scale in item.dims[0].values())
            yield name, point_of(path), digest(item), item.attrs.get("description"), scales


def survives(fact, facts):
    """Averages may give way to those of more or longer runs, or while their runs are on disk."""
    if fact in facts or isinstance(fact, Replica):
        return True
    if not isinstance(fact, Averages):
        return False
    later = [other for other in facts if isinstance(other, (Averages, Replica))
             and other.point == fact.point and other.time >= fact.time]
    return (fact.replicas <= {other.number for other in later if isinstance(other, Replica)}
            or any(isinstance(other, Averages) and other.replicas >= fact.replicas
                   and (other.time, other.replicas) != (fact.time, fact.replicas)
                   for other in later))


class User:
    """Takes random steps in a folder, and checks it after each command."""

    def __init__(self, seed, time_key):
        self.dice = random.Random(seed)
        self.time_key = time_key
        self.tried, self.done = Counter(), Counter()  # a command is done if it changed a file
        self.spoilt = set()  # the checksums of the files whose very bytes must stay
        self.known = {}
        self.names = (f"mine{number}" for number in range(10**6))

    def play(self, folder, past):
        """One sequence. `past` has the steps so far, and the lengths of the run and ensemble."""
        self.folder, self.past = folder, past
        steps = {self.run: 3, self.sweep: 3, self.shard: 2, self.merge: 2, self.export: 3,
                 self.add: 6, self.clear: 4, self.edit: 2, self.damage: 0.5}
        count = self.dice.randint(3, 5)
        while count > 0:
            step, = self.dice.choices(list(steps), list(steps.values()))
            count -= bool(step())

    def facts_of(self, path, checksum):
        if checksum in self.spoilt:
            return {("bytes", checksum)}
        if not re.search(r"\.h5(md)?(\.aside-\d+)?$", path.name) or ".h5md.parts" in str(path):
            return set()
        if (path.name, checksum) not in self.known:
            with h5py.File(path) as file:
                self.known[path.name, checksum] = {*results_in(file, path), *additions_in(file)}
        return self.known[path.name, checksum]

    def facts(self, files):
        return set().union(*map(self.facts_of, files, files.values()))

    def command(self, kind, *words):
        self.past["history"] += (words,)
        earlier = contents(self.folder)
        before = self.facts(earlier)
        ended = Program(self.folder)(*words, status=None)
        story = "\n".join([*map(str, self.past["history"]), ended.stderr])
        assert ended.returncode in (0, 2, 75) or "runs failed" in ended.stderr, story
        later = contents(self.folder)
        after, changed = self.facts(later), later != earlier
        assert [fact for fact in before if not survives(fact, after)] == [], story
        assert not (changed and ended.returncode == 2), story
        self.tried[kind] += 1
        self.done[kind] += changed
        runs = {fact for fact in before if isinstance(fact, Replica)}
        if kind in ("sweep", "shard", "merge") and any(
                isinstance(fact, Averages) and not survives(fact, runs) for fact in before):
            self.tried["after clearing"] += 1
            self.done["after clearing"] += changed
        return ended

    def length(self, name, *steps):
        """Mostly no shorter than the last that was accepted."""
        return max(self.past[name] + self.dice.choice(steps), 1.5)

    def run(self):
        time = self.length("run", 0.5, 1, 1.5, 2, 2, -1)
        kind = "extension" if (self.folder / "gas.h5md").exists() else "run"
        stop = ("--walltime", 0) if self.dice.random() < 0.1 else ()
        if self.command(kind, "run", "gas.toml", "--resume", "--quiet", "--threads", 1, *stop,
                        "--set", f"{self.time_key}={time}",
                        "--set", f"output.snapshot_interval={self.dice.choice([0, 2])}"
                        ).returncode != 2:
            self.past["run"] = time
        return True

    def sweep(self, kind="sweep", *options):
        time = self.length("ensemble", 0, 0, 0, 0, 0, 0, 0.5, 1, -1)
        values = self.dice.sample([0.05, 0.1, 0.15], self.dice.choice([1, 1, 2]))
        key = "box.packing_fraction" if self.dice.random() < 0.95 else "initial.temperature"
        if self.command(kind, "ensemble", "gas.toml", "-o", "out", "--quiet", "--threads", 1,
                        "--set", f"{self.time_key}={time}", "--set", f"sweep.{key}={values}",
                        "--set", f"ensemble.replicas={self.dice.randint(1, 3)}", "--set",
                        f"ensemble.run_files={self.dice.choice([0, 1, 3, 3])}", *options
                        ).returncode != 2:
            self.past["ensemble"] = time
        return True

    def shard(self):
        return self.sweep("shard", "--shard", f"{self.dice.randrange(2)}/2")

    def merge(self):
        return (self.folder / "out/runs").exists() and self.command(
            "merge", "ensemble", "gas.toml", "-o", "out", "--merge", "--quiet", "--threads", 1)

    def export(self):
        name = self.dice.choice(EXPORTS)
        return (self.folder / "gas.h5md").exists() and self.command(
            "export", "report" if name.endswith("html") else "export", "gas.h5md", "-o", name)

    def choose(self, *patterns):
        """A file that the user has not spoilt, if the pattern that comes up has any."""
        found = [path for path in sorted(self.folder.glob(self.dice.choice(patterns)))
                 if zlib.crc32(path.read_bytes()) not in self.spoilt]
        return self.dice.choice(found) if found else None

    def note(self, *words):
        self.past["history"] += (words,)
        self.done[words[0]] += 1
        return True

    def add(self):
        if not (path := self.choose("gas.h5md", "out/ensemble.h5", *RUNS)):
            return False
        name, values = next(self.names), np.array([self.dice.random() for _ in range(3)])
        kind = self.dice.choice(["dataset", "sparse", "attribute", "reference", "region", "scale"])
        with h5py.File(path, "r+") as file:
            base = self.dice.choice(list(file["points"].values())) if "points" in file else file
            group = self.dice.choice(GROUPS)
            needed = {"results", group, "series" if kind == "region" else ""} - {""}
            if not all(name in base for name in needed):
                return False
            if kind == "attribute":
                carriers = [".", "results", "results/compressibility", "withheld", "withheld/last"]
                carrier = self.dice.choice([one for one in carriers if one in base])
                base[carrier].attrs[name] = values
            elif kind == "region":
                file.attrs[name] = base["series/pressure"].regionref[self.dice.randint(0, 1):]
            elif kind == "reference":
                target = self.dice.choice([base["results/pressure"], base.create_dataset(
                    f"{group}{name}-target", data=values)])
                file.create_dataset(name, data=[target.ref], dtype=h5py.ref_dtype)
            else:
                made = base.create_dataset(group + name, (9 if kind == "sparse" else 3,), "f8",
                                           chunks=(3,), fletcher32=True)
                made[:3] = values
                made.attrs["description"] = "My own result"
                if kind == "scale":
                    axis = base.create_dataset(f"{group}{name}-axis", data=-values)
                    axis.make_scale()
                    made.dims[0].attach_scale(axis)
        return self.note("addition", kind, str(path.relative_to(self.folder)), name, group)

    def clear(self):
        found = sorted(self.folder.glob(self.dice.choice(
            ["out/runs", "out/runs/*", "out/runs/*", *RUNS, "gas.h5md"])))
        if not found:
            return False
        path = self.dice.choice(found)
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        return self.note("clearing", str(path.relative_to(self.folder)))

    def spoil(self, kind, path, change):
        if not path:
            return False
        path.write_bytes(change(path.read_bytes()))
        self.spoilt.add(zlib.crc32(path.read_bytes()))
        return self.note(kind, str(path.relative_to(self.folder)))

    def edit(self):
        return self.spoil("edit", self.choose(*EXPORTS), self.dice.choice(
            [lambda old: old + b"more\n", lambda old: old[:-9] + b"altered\n\n"]))

    def damage(self):
        return self.spoil("damage", self.choose("out/ensemble.h5", *RUNS),
                          lambda old: old[:-self.dice.randint(1, 999)])


@pytest.mark.parametrize("half, stages, time_key", [
    pytest.param("first_half", "", "run.time", id="first_half"),
    pytest.param("second_half", STAGES, "stage.1.time", id="second_half_with_stages")])
def test_without_force_nothing_is_ever_lost(tmp_path, half, stages, time_key):
    user = User(half, time_key)
    empty = Program(tmp_path / "empty")
    empty.folder.mkdir()
    empty.write("gas.toml", GAS + stages)
    starts = [(empty.folder, {"run": 0, "ensemble": 0, "history": ()})]
    for number in range(SEQUENCES // 2):
        start, past = user.dice.choice([starts[0], *starts[-6:]])
        starts.append((shutil.copytree(start, tmp_path / str(number)), dict(past)))
        user.play(*starts[-1])
        if len(starts) > 7:
            shutil.rmtree(starts.pop(1)[0])
    # A program that refused everything would lose nothing either.
    assert min(user.done[kind] for kind in ("addition", "clearing", "edit", "damage")) >= 5
    for kind in ("run", "extension", "sweep", "shard", "merge", "export", "after clearing"):
        assert user.done[kind] >= max(25, user.tried[kind] / 3), (user.done, user.tried)
