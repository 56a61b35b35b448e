"""For `check install`: tries the copy under a prefix, on its own Python, in the current folder.

Arguments: a name for the copy, its prefix, and the program of another build.
"""

import json
import subprocess
import sys
import warnings
from pathlib import Path

import rotorgas

PINS = Path(__file__).resolve().parent.parent / "tests/cases/pins"


def call(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def main(name: str, prefix: Path, other: Path) -> None:
    def require(holds: bool, claim: str) -> None:
        if not holds:
            sys.exit(f"failed: {name}: {claim}")
        print(f"ok: {name}: {claim}", flush=True)

    program, showcase = prefix / "bin/rotorgas", prefix / "share/rotorgas/configs/mixture.toml"
    files = [Path(rotorgas.__file__), Path(rotorgas.__file__).with_name("_core.pyi")]
    require(all(file.resolve(strict=True).is_relative_to(prefix.resolve()) for file in files)
            and call(program, "--version") == f"rotorgas {rotorgas.__version__}\n",
            f"the command and the package are installed, as version {rotorgas.__version__}")

    call(program, "run", showcase, "-o", "command.h5md", "--quiet")
    call(program, "report", "command.h5md")
    require("</html>" in Path("command.html").read_text("utf-8"),
            "the command runs the showcase and writes its report")
    require(rotorgas.run(showcase, "python.h5md", progress=False).summary()
            == json.loads(call(program, "analyze", "command.h5md", "--json")),
            "Python runs the showcase, with the same summary")

    warnings.simplefilter("ignore", rotorgas.RotorgasWarning)  # one pin has the sticky law
    pins = json.loads((PINS / "hashes.json").read_text())
    hashes = {pin: rotorgas.run(PINS / f"{pin}.toml", progress=False).state_hash for pin in pins}
    missed = "".join(f"\n  {pin} gives {hashes[pin]}" for pin in pins if hashes[pin] != pins[pin])
    require(not missed, f"all {len(pins)} pinned hashes are met{missed}")

    gas = rotorgas.Simulation(showcase)
    gas.advance_to(120)
    for file, first, second in (("ours.h5md", program, other), ("theirs.h5md", other, program)):
        call(first, "run", showcase, "-o", file, "--set", "run.time=100", "--quiet")
        call(second, "run", showcase, "-o", file, "--set", "run.time=120", "--quiet", "--resume")
        hashes[file] = json.loads(call(first, "analyze", file, "--json"))["state_hash"]
    require(hashes["ours.h5md"] == hashes["theirs.h5md"] == gas.state_hash,
            "it and the system's build extend each other's files, to the bit")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
