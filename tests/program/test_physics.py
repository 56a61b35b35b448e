"""Short seeded versions of the comparisons that scripts/validate makes."""

import pytest
from validation import CHECKS
from validation.lab import Lab


@pytest.mark.parametrize("name", CHECKS)
def test_agrees_with_theory(rotorgas, name):
    rows = list(CHECKS[name](Lab(rotorgas.path, rotorgas.folder, quick=True, threads=1)))
    assert rows
    for row in rows:
        assert row.passes(quick=True), row.cells()
        # Otherwise a wide error bar would let anything pass.
        assert row.strict or row.allowed(quick=True) <= 0.12 * abs(row.reference), row.cells()
