"""Makes the modules of a package the subcommands of one command.

Each module has `main(parser, arguments)`, which adds its options to the parser, does its work and
returns the exit status. Its docstring is its help, and the first line of that is in the list. A
module whose name starts with an underscore is no subcommand.
"""

import argparse
import ast
import importlib
import sys
from pathlib import Path
from typing import NoReturn

from running import Failed

HELP = {"-h", "--help"}


def summaries(package: str) -> dict[str, str]:
    """Imports nothing, since a subcommand may need libraries that the others do without."""
    return {path.stem: (ast.get_docstring(ast.parse(path.read_bytes())) or "").split("\n")[0]
            for path in sorted(Path(__file__).with_name(package).glob("[!_]*.py"))}


def listing(lines: dict[str, str]) -> str:
    width = max(map(len, lines))
    return "\n".join(f"  {name:{width}}  {line}" for name, line in lines.items())


def explain(usage: str, fault: str = "") -> NoReturn:
    """Ends with the usage: as help, or as an error if there is a fault."""
    print(f"{fault}\n\n{usage}".strip(), file=sys.stderr if fault else sys.stdout)
    sys.exit(2 if fault else 0)


def run(package: str, name: str, command: str, arguments: list[str], epilog: str = "") -> NoReturn:
    module = importlib.import_module(f"{package}.{name}")
    parser = argparse.ArgumentParser(command, description=module.__doc__, epilog=epilog,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    try:
        sys.exit(module.main(parser, arguments))
    except Failed as failure:
        sys.exit(f"FAIL: {failure}")
