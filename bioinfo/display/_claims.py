"""The papers' claims, each set beside what the book found, and the prose's own claims, checked."""

from collections.abc import Iterable, Iterator
from typing import Any

from bioinfo import datasets
from bioinfo.display._text import show_markdown

VERDICTS = ("reproduced", "partly", "not reproduced", "not testable here")

# The shares of the published figure at which the first two end. No chapter chooses its own.
GAPS = 0.1, 0.3

NO_LONGER_HOLDS = "> **With these parameters the text no longer holds.**"


def claim(key: str, ours: float | str, data: str, verdict: str | None = None) -> dict[str, str]:
    """Record our finding on one claim of the papers.

    Parameters
    ----------
    key : str
        The claim's key in `datasets.published`.
    ours : float or str
        Our figure, in the paper's unit, or our finding in words.
    data : str
        The data that we found it on.
    verdict : str, optional
        One of `VERDICTS`. A number needs none: it is reproduced within 10% of the paper's, and
        partly within 30%.

    Returns
    -------
    dict
        The finding, for `claims`.

    Examples
    --------
    >>> claim("pca", 35.0, "ORL")["Verdict"]
    'partly'
    """
    entry = datasets.published()[key]
    if not isinstance(ours, str):
        verdict = verdict or _by_rule(ours, entry["value"])
        ours = _with_unit(ours, entry)
    if verdict not in VERDICTS:
        raise ValueError(f"The verdict on {key!r} must be one of {VERDICTS}, not {verdict!r}.")
    return {"key": key, "Ours": ours, "Data": data, "Verdict": verdict}


def verdict(*parts: object) -> str:
    """Judge a claim in words by which of its parts hold.

    Parameters
    ----------
    *parts : bool
        For each thing that the claim says, whether we find it so.

    Returns
    -------
    str
        "reproduced" if every part holds, "not reproduced" if none does, and otherwise "partly".

    Examples
    --------
    >>> verdict(True, False)
    'partly'
    """
    if not any(parts):
        return "not reproduced"
    return "reproduced" if all(parts) else "partly"


def claim_rows(findings: Iterable[dict[str, str]]) -> Iterator[dict[str, str]]:
    """Put the paper's claim and its published figure before each finding.

    Parameters
    ----------
    findings : iterable of dict
        As `claim` returns them.

    Yields
    ------
    dict
        One row for `table`.

    Examples
    --------
    >>> [row] = claim_rows([claim("pca", 35.0, "ORL")])
    >>> list(row)
    ['Claim', 'Published', 'Ours', 'Data', 'Verdict']
    """
    published = datasets.published()
    for finding in findings:
        entry = published[finding["key"]]
        theirs = _with_unit(entry["value"], entry) if "value" in entry else entry["published"]
        ours = {column: text for column, text in finding.items() if column != "key"}
        yield {"Claim": entry["claim"], "Published": theirs, **ours}


def claims(*findings: dict[str, str]) -> None:
    """Show findings beside the published figures, and store them for the appendix to collect.

    Parameters
    ----------
    *findings : dict
        As `claim` returns them.
    """
    paragraphs = (_paragraph(row) for row in claim_rows(findings))
    show_markdown("\n>\n".join(paragraphs), claims=findings)


def _paragraph(row: dict[str, str]) -> str:
    """A finding as a quotation, which fits a narrow screen where a table of five columns cannot."""
    heading = "Partly reproduced" if row["Verdict"] == "partly" else row["Verdict"].capitalize()
    return (
        f"> **{heading}.** {row['Claim']}. *Published:* {row['Published']}. "
        f"*Ours:* {row['Ours']}. *Data:* {row['Data']}."
    )


def _by_rule(ours: float, published: float) -> str:
    return verdict(*(abs(ours / published - 1) <= gap for gap in GAPS))


def _with_unit(value: float, entry: dict[str, Any]) -> str:
    number = format(value, entry.get("format", ".1f"))
    return f"{number} {entry.get('unit', '')}".strip()


def expect(condition: object, statement: str) -> None:
    """Check something that the prose says, and tell the reader if it has stopped being true.

    An ``assert`` would halt a chapter whose parameters a reader has changed. This shows a note
    instead. The book's tests fail on any such note under the book's own parameters.

    Parameters
    ----------
    condition : bool
        Whether the statement holds.
    statement : str
        What the prose says, to follow the words "It says that".

    Examples
    --------
    >>> expect(2.0 > 1.0, "the first figure is the larger")
    """
    if not condition:
        show_markdown(f"{NO_LONGER_HOLDS} It says that {statement}.")
