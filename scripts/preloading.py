"""The C files of tests/program that stand between a process and the system."""

import subprocess
from pathlib import Path

from running import ROOT


def preloadable(name: str, folder: Path) -> dict[str, str]:
    """Builds `name`.c in `folder`, and returns the environment variables that preload it."""
    library = folder / f"{name}.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", str(library),
                    str(ROOT / "tests/program" / f"{name}.c"), "-ldl"], check=True)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
