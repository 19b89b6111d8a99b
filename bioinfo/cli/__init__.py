"""The `bioinfo` command: a thin layer over the readers, `measure`, `compare`, `scree` and the report.

It only parses flags and prints. No library is loaded until the flags are known to be sound.
"""

import json
import math
import os
import sys
from collections.abc import Sequence
from typing import Any

from bioinfo.cli._flags import parse
from bioinfo.core._messages import BAD_INPUT, message, showing_progress

EXIT_BAD_INPUT = 2  # As argparse gives for a bad flag.
EXIT_CLOSED_PIPE = 141  # As a shell gives for a program that the pipe stopped.
EXIT_INTERRUPTED = 130  # As a shell gives for Ctrl-C.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command.

    Parameters
    ----------
    arguments : sequence of str, optional
        The words after ``bioinfo``. By default, those of the command line.

    Returns
    -------
    int
        The exit status: 0, or 2 with a message after bad input, or 130 after Ctrl-C.
    """
    options = parse(sys.argv[1:] if arguments is None else list(arguments))
    try:
        from bioinfo.cli import _commands

        with showing_progress():
            fields, lines = getattr(_commands, options.command)(options)
        output = [json.dumps(_json_ready(fields))] if options.json else map(_printable, lines)
        print(*output, sep="\n", flush=True)
    except BrokenPipeError:  # As after `| head`. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_CLOSED_PIPE
    except BAD_INPUT as error:
        print(f"bioinfo: {_printable(message(error))}", file=sys.stderr)
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        print(file=sys.stderr)  # A terminal echoes ^C, so give the prompt a fresh line.
        return EXIT_INTERRUPTED
    return 0


def _json_ready(value: Any) -> Any:
    """The value in Python's own types. JSON has no infinity or NaN, so they become null."""
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars.
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {str(key): _json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_ready(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value


def _printable(line: str) -> str:
    """Keep a name in the user's file from steering the terminal, or from failing to print."""
    escaped = "".join(sign if sign.isprintable() else repr(sign).strip("'") for sign in line)
    encoding = sys.stdout.encoding or "utf-8"
    return escaped.encode(encoding, "backslashreplace").decode(encoding)
