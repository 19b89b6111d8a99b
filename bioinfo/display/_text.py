"""Sentences, source code and tables, all shown as Markdown, and what is stored with them."""

import inspect
import json
import re
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from bioinfo.core._messages import DataError

ZERO_WIDTH_SPACE = "\u200b"
ALIGN_LEFT, ALIGN_RIGHT = ":--", "--:"  # In the rule under a Markdown table's heading.
# A number, or text such as "87% (86 to 89)" that stands for one.
FIGURE = re.compile(r"(?:[-+−±×→∞%.,() \d⁰¹²³⁴-⁹]|to|nan)*")
DOCSTRING = re.compile(r'(?<=:\n) +r?""".*?"""\n', re.DOTALL)


def say(text: str) -> None:
    """Show Markdown, so that a sentence can quote a result.

    Parameters
    ----------
    text : str
        Markdown. The indentation that its lines share is removed, as from a docstring.
    """
    show_markdown(inspect.cleandoc(text))


def literal(text: Any) -> str:
    """Quote someone else's text, so that `say` and `table` show it as it is, and never run it.

    Parameters
    ----------
    text : object
        Anything that `str` accepts, such as a name from a reader's file.

    Returns
    -------
    str
        A Markdown code span, on one line.

    Examples
    --------
    >>> literal("<b>palm</b>")
    '` <b>palm</b> `'
    """
    one_line = " ".join(str(text).split())
    # Only a run of backticks as long as the fence could end the span.
    fence = max(re.findall("`*", one_line)) + "`"
    return f"{fence} {one_line} {fence}"


def source(*functions: Callable[..., Any]) -> None:
    """Show the code of functions, without their docstrings.

    Parameters
    ----------
    *functions : callable
        The functions, in the order in which to show them.
    """
    code = "\n\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    show_markdown(f"```python\n{DOCSTRING.sub('', code)}```")


def table(rows: Any, digits: int = 1, **metadata: Any) -> None:
    """Show a table whole, with no row or column left out.

    Parameters
    ----------
    rows : data frame, or iterable of dict
        Anything that `pandas.DataFrame` accepts. An index is shown only if it has a name.
    digits : int
        The decimals of each float. Infinity is shown as ∞, and NaN as an empty cell.
    **metadata
        Stored with the output in the notebook, and not shown.
    """
    frame = pd.DataFrame(rows)
    if any(frame.index.names):
        frame = frame.reset_index()
    columns = (_table_column(name, values, digits) for name, values in frame.items())
    show_markdown("\n".join(f"| {' | '.join(row)} |" for row in zip(*columns)), **metadata)


def show_markdown(text: str, **metadata: Any) -> None:
    """Show `text` exactly as given, and store `metadata` with the output."""
    display({"text/markdown": text}, metadata=metadata, raw=True)


def _table_column(name: Any, values: pd.Series, digits: int) -> list[str]:
    """A column's heading, the rule that aligns it, and its cells."""
    heading, *cells = (_table_cell(value, digits) for value in (name, *values))
    return [heading, ALIGN_RIGHT if all(map(FIGURE.fullmatch, cells)) else ALIGN_LEFT, *cells]


def _table_cell(value: Any, digits: int) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:z.{digits}f}".replace("inf", "∞").replace("nan", "")
    # A bar would end the cell, and a backslash just before it would undo the escape.
    return str(value).replace("\\|", f"\\{ZERO_WIDTH_SPACE}|").replace("|", "\\|")


def stored(notebook: str | Path, key: str) -> dict[str, Any]:
    """Read what a chapter's cells stored with their outputs, without running the chapter.

    Parameters
    ----------
    notebook : str or Path
        The chapter's file.
    key : str
        The name under which `table` or `claims` stored it.

    Returns
    -------
    dict
        What was stored, by the id of its cell. A chapter that was saved after a failed or partial
        run, or an id that it lacks, stops the page with a plain message.
    """
    name = Path(notebook).name
    remedy = "Run all its cells and save it, or get the book's copy back with `git restore`."
    cells = json.loads(Path(notebook).read_bytes())["cells"]
    code = [c for c in cells if c["cell_type"] == "code" and "".join(c["source"]).strip()]
    outputs = [(cell["id"], output) for cell in code for output in cell["outputs"]]
    counts = [0, *(cell["execution_count"] or 0 for cell in code)]
    if any(np.diff(counts) < 1) or any("ename" in output for _, output in outputs):
        raise DataError(f"This page reads {name}, whose last run failed or was partial.", remedy)

    class Results(dict[str, Any]):
        def __missing__(self, cell: str) -> Any:
            raise DataError(f"This page needs a result, {cell!r}, that {name} lacks.", remedy)

    kept = ((cell, output.get("metadata", {})) for cell, output in outputs)
    return Results({cell: metadata[key] for cell, metadata in kept if key in metadata})
