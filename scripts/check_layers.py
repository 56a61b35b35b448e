"""Checks every #include of the library against what its module may use.

A module may use those that its CMakeLists.txt names after USES, and whatever they may.
No two headers may define one type: the linker would silently give both the functions of one.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Exceptions are how every module reports, so even one that uses no other may throw them.
OPEN_TO_ALL = {"rotorgas/model/errors.hpp", "rotorgas/model/remedies.hpp"}
FRONT_ENDS = {"cli", "python"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
TYPE = re.compile(r"^(?:struct|class|enum class) (\w+)(?: final)?(?: :[^{;]*)? \{", re.MULTILINE)


def usable_modules(root: Path) -> dict[str, set[str]]:
    """For each module, itself and all that it may use."""
    direct = {}
    for file in root.glob("src/*/CMakeLists.txt"):
        uses = re.search(r"\bUSES\b([a-z\s]*)", file.read_text())
        direct[file.parent.name] = set(uses[1].split()) if uses else set()

    def closure(module: str) -> set[str]:
        return {module}.union(*map(closure, direct[module]))

    return {module: set(direct) if module in FRONT_ENDS else closure(module) for module in direct}


def objection(file: str, header: str, usable: dict[str, set[str]]) -> str | None:
    """Why `file`, spelt as in an #include, may not include `header`."""
    module, used = (path.removeprefix("rotorgas/").split("/")[0] for path in (file, header))
    if header in OPEN_TO_ALL:
        return None
    if ".." in header:
        return "name a header from its module down"
    if re.fullmatch(r"hdf5\.h|H5\w*\.h", header) and not file.startswith("storage/hdf5"):
        return "only storage/hdf5 uses HDF5"
    if used not in usable or "/" not in header:
        return None
    if used not in usable[module]:
        return f"{module} may not use {used}"
    if file.startswith("rotorgas/") and not header.startswith("rotorgas/"):
        return "a public header cannot include a private one"
    return None


def violations(root: Path) -> Iterator[str]:
    usable = usable_modules(root)
    homes: dict[str, Path] = {}
    for folder in (root / "include", root / "src"):
        for path in sorted(folder.rglob("*.[ch]pp")):
            for header in INCLUDE.findall(path.read_text()):
                if why := objection(path.relative_to(folder).as_posix(), header, usable):
                    yield f"{path.relative_to(root)} includes {header}: {why}"
            for name in TYPE.findall(path.read_text()) if path.suffix == ".hpp" else ():
                if homes.setdefault(name, path) != path:
                    yield f"{path.relative_to(root)} defines {name}, as {homes[name].name} does"


if __name__ == "__main__":
    found = list(violations(Path(__file__).resolve().parent.parent))
    sys.exit("\n".join(found) or None)
