"""The check of includes finds each kind that crosses the layers."""

import shutil

import pytest
from check_layers import violations
from conftest import ROOT


def test_the_project_keeps_to_its_layers():
    assert list(violations(ROOT)) == []


@pytest.mark.parametrize("file, header, why", [
    ("src/observe/new.cpp", '"rotorgas/engine/engine.hpp"', "observe may not use engine"),
    ("src/observe/observables/new.cpp", "<config/limits.hpp>", "observe may not use config"),
    ("src/input/new.hpp", '"rotorgas/model/physics.hpp"', "input may not use model"),
    ("src/engine/new.cpp", '"../storage/disk.hpp"', "from its module down"),
    ("src/storage/new.cpp", "<hdf5.h>", "only storage/hdf5"),
    ("include/rotorgas/engine/new.hpp", '"model/flight/flight.hpp"', "a private one"),
])
def test_a_crossing_is_found(tmp_path, file, header, why):
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("*pp"))
    (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / file).write_text(f"#include <vector>\n#include {header}\n")
    [found] = violations(tmp_path)
    assert found.startswith(file) and why in found


def test_two_types_of_one_name_are_found(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("*pp"))
    (tmp_path / "src/import/first.hpp").write_text("class Columns {\n};\nstruct Box;\n")
    (tmp_path / "src/observe/second.hpp").write_text("struct Columns : Base {\n};\nstruct Box;\n")
    [found] = violations(tmp_path)
    assert found == "src/observe/second.hpp defines Columns, as first.hpp does"
