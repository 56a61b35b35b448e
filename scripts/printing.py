"""The tables and verdicts that checks and benchmarks print."""

from collections.abc import Iterable


def table(header: str, rows: Iterable[Iterable[object]]) -> None:
    """In Markdown, each row as soon as it is known. `header` has a | between its cells."""
    print(f"| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def verdict(faults: list[str]) -> int:
    """Prints the faults, and returns the exit status."""
    for fault in faults:
        print(f"FAIL: {fault}")
    return 1 if faults else 0
