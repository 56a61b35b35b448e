"""The C files here that stand between a process and the system."""

import subprocess
from pathlib import Path


def preloadable(name, folder):
    """Builds `name`.c in `folder`, and returns the environment variables that preload it."""
    library = folder / f"{name}.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name(f"{name}.c"),
                    "-ldl"], check=True)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
