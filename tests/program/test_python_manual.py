"""The manual's Python page and the example notebook work as they are written."""

import re
import sys

import nbformat
import numpy as np
import pytest
from conftest import ROOT, import_package
from nbclient import NotebookClient
from test_manual import BLOCK

import_package()


def test_the_python_page_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs/python.md").read_text("utf-8"), {}
    for language, text in BLOCK.findall(page):
        if language == "python":
            exec(text, names)
    assert {"gas.html", "last.xyz"} <= {path.name for path in tmp_path.iterdir()}
    assert names["late"].max() > 1
    # A component of a random unit vector is uniform from -1 to 1; there are 800 at each point.
    assert names["mean"].shape == names["error"].shape == (3, 3)
    assert np.abs(names["mean"] - 0.5).max() < 4 / np.sqrt(12 * 800)
    assert sum(names["virials"]) > 0
    batches = []
    assert names["gas"].packing_fraction == pytest.approx(0.35)
    names["gas"].advance_to(names["gas"].time + 1, batches.append)
    assert set(batches[0].dtype.names) <= set(re.findall(r"`(\w+)`", page))


def test_the_notebook_plots_its_own_average_in_twenty_lines(tmp_path, monkeypatch):
    # The kernel is this Python, whatever else Jupyter knows of.
    kernel = tmp_path / "kernels/python3/kernel.json"
    kernel.parent.mkdir(parents=True)
    kernel.write_text(f'{{"argv": ["{sys.executable}", "-B", "-m", "ipykernel_launcher", "-f",'
                      '"{connection_file}"], "display_name": "Python 3", "language": "python"}')
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    notebook = nbformat.read(ROOT / "examples/sweep.ipynb", 4)
    sweep, plot, page = (cell for cell in notebook.cells if cell.cell_type == "code")
    assert sum(len(cell.source.splitlines()) for cell in (sweep, plot, page)) <= 20
    notebook.cells.append(nbformat.v4.new_code_cell("assert mean[3] - mean[0] > 5 * max(error)"))
    NotebookClient(notebook, timeout=300, startup_timeout=300).execute()
    assert "runs" in "".join(output.text for output in sweep.outputs)
    assert "image/png" in plot.outputs[-1].data
    assert "<iframe" in page.outputs[-1].data["text/html"]
