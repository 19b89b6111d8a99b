"""Run each chapter as a reader is invited to: with other values in its parameter cell.

A chapter lists them under `other_parameters` in its metadata, as one piece of code for each run.
"""

import ast
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

CHAPTERS = sorted((Path(__file__).parents[2] / "book").glob("part*/*.ipynb"))
# Forget the last run's names, and which warnings it gave. Nobody sees the pictures, so draw them small.
AFRESH = """\
%reset -f
__import__("warnings").filterwarnings("default", category=UserWarning)
vars(__import__("bioinfo.display").display._figures).update(FIGURE_DPI=40, SLIDER_DPI=40)"""


def parameter_cell(notebook):
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    return cell


def assigned(code):
    names = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_every_parameter_is_changed_in_some_run(path):
    notebook = nbformat.read(path, as_version=4)
    changed = assigned("\n".join(notebook.metadata["other_parameters"]))
    assert assigned(parameter_cell(notebook).source) == changed


def runs():
    for path in CHAPTERS:
        metadata = nbformat.read(path, as_version=4).metadata
        needs = pytest.mark.datasets(*metadata.get("datasets", []))
        for number, change in enumerate(metadata.get("other_parameters", []), 1):
            yield pytest.param(path, change, id=f"{path.stem}-{number}", marks=needs)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One for all the runs, since starting it and importing the libraries takes half of each."""
    manager = AsyncKernelManager()
    run_sync(manager.start_kernel)(cwd=tmp_path_factory.mktemp("chapters"))
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


@pytest.mark.parametrize(("path", "change"), list(runs()))
def test_a_chapter_runs_with_other_parameters(path, change, kernel):
    notebook = nbformat.read(path, as_version=4)
    parameter_cell(notebook).source += "\n" + change
    notebook.cells.insert(0, nbformat.v4.new_code_cell(AFRESH))
    client = NotebookClient(notebook, km=kernel)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
