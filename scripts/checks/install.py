"""Every way to get rotorgas from its last commit.

It works outside the checkout, and without privileges. Each installed copy runs the showcase from
the command and from Python, meets the pinned hashes, and carries on the files of the system's
build, as that does the copy's.
"""

import argparse
import os
import re
import shutil
import subprocess
from contextlib import ExitStack, chdir
from dataclasses import dataclass
from pathlib import Path

from checks._tools import SYSTEM_PYTHON, conda, new_environment, tool
from running import ROOT, Failed, scratch

URL = f"file://{ROOT}"
WAYS = ["deb", "pip", "conda", "fetch", "clang"]


def quietly(*command: object) -> None:
    tool(*command, quietly=True)


def build_clone(folder: Path, **compilers: str) -> None:
    tool("cmake", "-S", "source", "-B", folder, "-G", "Ninja", "-DROTORGAS_PYTHON_PACKAGE=ON",
         "-DROTORGAS_TESTS=OFF", "-DROTORGAS_BENCHMARKS=OFF", quietly=True, variables=compilers)
    quietly("cmake", "--build", folder, "--parallel", len(os.sched_getaffinity(0)))


@dataclass
class Ways:
    """A method for each of WAYS. They run in `work`, which has a clone in source/."""

    work: Path
    build: Path  # on the system's libraries
    system: bool
    afterwards: ExitStack
    example_output: str | None = None

    def try_copy(self, name: str, prefix: Path, python: object, **variables: str) -> None:
        folder = self.work / f"try-{name}"
        folder.mkdir(exist_ok=True)
        tool(python, "-B", self.work / "source/scripts/try_installed.py", name, prefix,
             self.build / "rotorgas", folder=folder, variables=variables)

    def example(self, name: str, option: str) -> None:
        """Builds and runs the embedding example, which must say the same however it is built."""
        quietly("cmake", "-S", "source/examples/embed", "-B", name, "-G", "Ninja", option)
        quietly("cmake", "--build", name)
        output = subprocess.check_output([self.work / name / "embed"], text=True)
        if self.example_output not in (None, output):
            raise Failed(f"the example says\n{output}and before it said\n{self.example_output}")
        self.example_output = output

    def deb(self) -> None:
        quietly("cpack", "--config", self.build / "CPackConfig.cmake", "-B", "package")
        (package,) = self.work.glob("package/rotorgas_*.deb")
        if self.system:
            prefix, as_root = Path("/usr"), ["sudo"] if os.geteuid() != 0 else []
            quietly(*as_root, "apt-get", "install", "--yes", package)
            self.afterwards.callback(quietly, *as_root, "dpkg", "--purge", "rotorgas")
            self.try_copy("deb", prefix, SYSTEM_PYTHON)
        else:
            prefix = self.work / "root/usr"
            quietly("apt-get", "install", "--simulate", package)
            quietly("dpkg-deb", "--extract", package, "root")
            self.try_copy("deb", prefix, SYSTEM_PYTHON,
                          PYTHONPATH=f"{prefix}/lib/python3/dist-packages")
        self.example("found", f"-DCMAKE_PREFIX_PATH={prefix}")
        print("ok: deb: the example builds with find_package", flush=True)

    def pip(self) -> None:
        prefix = self.work / "for-pip"
        listed = Path("source/environment.yml").read_text().partition("\ndependencies:")[2]
        new_environment(prefix, *re.findall(r"^  - (.*)", listed, re.MULTILINE))
        quietly(conda(), "run", "--prefix", prefix, "python", "-m", "pip", "install",
                "--no-build-isolation", "--no-index", f"git+{URL}")
        self.try_copy("pip", prefix, prefix / "bin/python")

    def conda(self) -> None:
        prefix = self.work / "for-conda"
        new_environment(self.work / "builder", "rattler-build")
        quietly("builder/bin/rattler-build", "build", "--experimental", "--recipe", "source/conda",
                "--output-dir", "channel")
        new_environment(prefix, "rotorgas", "-c", f"file://{self.work}/channel")
        self.try_copy("conda", prefix, prefix / "bin/python")

    def fetch(self) -> None:
        self.example("fetched", f"-DROTORGAS_GIT_URL={URL}")
        print("ok: fetch: the example builds with FetchContent", flush=True)

    def clang(self) -> None:
        """Clang spells some templates unlike the GCC that built the system's libraries, so it may
        not link."""
        prefix = self.work / "for-clang"
        build_clone(self.work / "by-clang", CC="clang", CXX="clang++")
        quietly("cmake", "--install", "by-clang", "--prefix", prefix)
        (package,) = prefix.rglob("*-packages/rotorgas")
        self.try_copy("clang", prefix, SYSTEM_PYTHON, PYTHONPATH=str(package.parent))


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("ways", nargs="*", metavar="WAY",
                        help=f"of {', '.join(WAYS)}; all by default. pip and conda need a conda "
                        "tool.")
    parser.add_argument("--system", action="store_true",
                        help="installs the Debian package with apt and removes it afterwards, "
                        "instead of unpacking it")
    parser.add_argument("--build", type=lambda name: Path(name).resolve(), metavar="FOLDER",
                        help="takes this finished build as the system's, instead of making one "
                        "from a git URL")
    options = parser.parse_intermixed_args(arguments)
    ways = options.ways or WAYS
    if unknown := set(ways) - set(WAYS):
        parser.error(f"no way is called {min(unknown)}; there are {', '.join(WAYS)}")
    if {"pip", "conda"}.intersection(ways):
        conda()  # fails now, and not after a build
    if "clang" in ways and not shutil.which("clang++"):
        parser.error("clang needs clang++ on the PATH")
    if options.system and subprocess.run(["dpkg-query", "--show", "rotorgas"], capture_output=True,
                                         check=False).returncode == 0:
        parser.error("rotorgas is installed already, and --system would remove it")

    os.environ.pop("PYTHONPATH", None)
    with scratch() as work, chdir(work), ExitStack() as afterwards:
        quietly("git", "clone", URL, "source")
        if not options.build:
            build_clone(work / "build")
            print("ok: a clone builds with the system's libraries", flush=True)
        trial = Ways(work, options.build or work / "build", options.system, afterwards)
        for way in ways:
            getattr(trial, way)()
    return 0
