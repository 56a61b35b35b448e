"""What `cmake --install` leaves is enough for another project. scripts/check-install goes on to the
Debian package and to builds from a git URL."""

import subprocess

from conftest import ROOT


def call(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_embedding_example_builds_against_an_installed_copy(rotorgas):
    prefix, build = rotorgas.folder / "a prefix", rotorgas.folder / "build"
    call("cmake", "--install", rotorgas.path.parent, "--prefix", prefix)
    for config in (prefix / "share/rotorgas/configs").glob("*.toml"):
        assert (ROOT / "configs" / config.name).read_text() == config.read_text()
    assert "analyze" in call(prefix / "bin/rotorgas", "--help")
    for file in prefix.rglob("*.cmake"):
        assert str(ROOT) + "/" not in file.read_text()

    call("cmake", "-S", prefix / "share/doc/rotorgas/examples/embed", "-B", build, "-G", "Ninja",
         f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", build)
    shares = [float(line.split()[2]) for line in call(build / "embed").splitlines()[1:]]
    assert shares[0] == 0
    assert abs(shares[-1] - 0.4) < 0.04  # four standard deviations for 1,000 rotors
