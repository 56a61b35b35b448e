"""What `cmake --install` leaves is enough for another project. scripts/check install goes on to the
Debian package and to builds from a git URL."""

import re
import subprocess

import pytest
from conftest import ROOT


def call(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(module_rotorgas):
    folder = module_rotorgas.folder / "a prefix"
    call("cmake", "--install", module_rotorgas.path.parent, "--prefix", folder)
    return folder


def build(project, prefix, folder, *options):
    call("cmake", "-S", project, "-B", folder, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}",
         *options)
    call("cmake", "--build", folder)
    return folder


def test_the_installed_copy_is_whole_and_names_no_checkout(prefix):
    for config in (ROOT / "configs").glob("*.toml"):
        assert (prefix / "share/rotorgas/configs" / config.name).read_text() == config.read_text()
    assert "analyze" in call(prefix / "bin/rotorgas", "--help")
    for file in prefix.rglob("*.cmake"):
        assert str(ROOT) + "/" not in file.read_text()


def test_the_embedding_example_builds_against_an_installed_copy(prefix, rotorgas):
    # A user's own flags, fused multiply-add among them, must not reach the library's arithmetic.
    built = build(prefix / "share/doc/rotorgas/examples/embed", prefix, rotorgas.folder / "build",
                  "-DCMAKE_CXX_FLAGS=-O2 -march=native -ffp-contract=fast")
    _, *rows, last = call(built / "embed").splitlines()
    source = (ROOT / "examples/embed/embed.cpp").read_text()
    file = rotorgas.simulate(source.split('R"(')[1].split(')"')[0])
    assert last.split()[-1] == rotorgas.json("analyze", file, "--json")["state_hash"]
    shares = [float(row.split()[2]) for row in rows]
    assert shares[0] == 0
    assert abs(shares[-1] - 0.4) < 0.04  # four standard deviations for 1,000 rotors
    force, weight = map(float, re.findall(r"\d+\.\d+", call(built / "gas_in_code")))
    # The two differ by the change of the gas's momentum, of about 14, over a time of 500.
    assert abs(force - weight) < 4 * 14 / 500


def test_the_headers_and_names_that_the_manual_shows_build_and_run(prefix, tmp_path):
    project = ROOT / "tests/examples/manual"
    table = (ROOT / "docs/cpp.md").read_text("utf-8").split("| Header")[1].split("\n\n")[0]
    assert (set(re.findall(r"`(\w+/\w+\.hpp)`", table))
            == set(re.findall(r"<rotorgas/(\S+)>", (project / "manual.cpp").read_text())))
    ids = call(build(project, prefix, tmp_path / "build") / "manual", cwd=tmp_path).split()
    assert ids == ["05751c96bb198958", "7884cdad662449fe"]  # as in release 0.2


@pytest.mark.parametrize("version, serves",
                         [("1.10.6", False), ("1.10.7", True), ("1.12.0", False)])
def test_an_hdf5_that_lacks_what_we_call_is_refused_by_name(version, serves, prefix, tmp_path):
    (tmp_path / "FindHDF5.cmake").write_text(
        f"include(${{CMAKE_ROOT}}/Modules/FindHDF5.cmake)\nset(HDF5_VERSION {version})\n")
    for project in [ROOT / "examples/embed"] + [ROOT] * (not serves):
        done = subprocess.run(
            ["cmake", "-S", project, "-B", tmp_path / project.name, "-G", "Ninja",
             f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_MODULE_PATH={tmp_path}"],
            capture_output=True, text=True)
        message = " ".join(done.stderr.split())
        assert (done.returncode == 0) == serves, message
        assert serves or f"HDF5 1.10.7 or later, other than 1.12.0 (found {version})" in message


def test_whoever_joins_with_fmt_includes_the_header_that_later_versions_need():
    texts = {path: path.read_text("utf-8") for folder in ("src", "tests", "bench")
             for path in (ROOT / folder).rglob("*.[ch]pp")}
    assert [path for path, text in texts.items()
            if "fmt::join" in text and "<fmt/ranges.h>" not in text] == []
