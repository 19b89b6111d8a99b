"""The commands and their flags."""

import argparse
import os
import re
from contextlib import suppress
from typing import Any

ABOUT = {
    "measure": "How often a sample names its owner, and its bits.",
    "compare": "Which of two sets of features for the same samples identifies better.",
    "scree": "The eigenvalues of the samples' covariance.",
    "scores": "A matcher's error rates, from its scores.",
}
PATHS = {"measure": "PATH", "compare": "PATH OTHER", "scree": "PATH", "scores": "FILE [OTHER]"}
ON_SAMPLES = "PATH is a table (text, xlsx, Parquet), arrays (npz, npy, HDF5, mat) or a folder."
ON_SCORES = (
    "FILE has a score and either a label or two identities, or holds the genuine scores. OTHER holds "
    "the impostor scores, the list of trials that labels the scores, or more such rows."
)
READERS, MATCHERS = ("measure", "compare", "scree"), ("measure", "compare")
# Each flag with its values, the commands that take it, and its help. "..." stands for more values.
FLAGS = {
    "--person COLUMN": (READERS, "the column that names the person"),
    "--session COLUMN": (READERS, "the column that names the session"),
    "--labels FILE": (READERS, "a file with one label for each row"),
    "--ignore COLUMN ...": (READERS, "columns or arrays to leave out, or 'subfolders'"),
    "--keep COLUMN ...": (READERS, "columns to measure although they look like bookkeeping"),
    "--mask N": (READERS, "0 or 1: the value by which a code's mask hides a digit"),
    "--features KIND": (MATCHERS, "'network' for faces, or a stack's 'values' or 'dct'"),
    "--group COLUMN": (MATCHERS, "the column by which to split a watch list's errors"),
    "--enrol N": (MATCHERS, "the samples in a template (default 1)"),
    "--matcher NAME": (MATCHERS, "'best' (the default), or the plain 'cosine' or 'distance'"),
    "--fpir RATE": (MATCHERS, "the rate of false alarms for a watch list, as 0.001 or 0.1%%"),
    "--seed N": (MATCHERS, "the seed of every random step (default 0)"),
    "--gallery N ...": (["measure"], "also give the rate among so many, such as 100,000 or 1e5"),
    "--probe PATH": (["measure"], "an altered copy of the samples, such as an anonymiser makes"),
    "--report FOLDER": (["measure"], "save figures, tables and a paragraph of methods there"),
    "--plot FILE": (["scree"], "save a plot as PNG, PDF or SVG"),
    "--score COLUMN": (["scores"], "the scores' column: a heading, or a position from 0"),
    "--label COLUMN": (["scores"], "the column of 1/0, target/nontarget or the like"),
    "--identities COLUMN COLUMN": (["scores"], "the two columns that name the people"),
}
# 100000, 100,000 or 1e5. Not 100.000, which is a hundred in some countries and not in others.
GALLERY_SIZE = re.compile(r"\d+|\d{1,3}([,_ ]\d{3})+|\d+(\.\d+)?e\+?\d\d?", re.IGNORECASE)


def parse(words: list[str]) -> argparse.Namespace:
    """The options, with the `command` and its `paths`. Flags may stand before or after those."""
    parser = argparse.ArgumentParser("bioinfo", description="How much identity is in a biometric?")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    for name, about in ABOUT.items():
        command = commands.add_parser(name, help=about, usage=f"%(prog)s {PATHS[name]} [flags]")
        command.description = f"{about} {ON_SAMPLES if name in READERS else ON_SCORES}"
        _add_flags(command, name)
    options, others = parser.parse_known_args(words)
    try:
        options.paths = sorted(_paths(options, others), key=words.index)
        options.gallery = [_gallery_size(size) for size in options.gallery]
    except ValueError as error:
        commands.choices[options.command].error(str(error))
    return options


def _add_flags(command: argparse.ArgumentParser, name: str) -> None:
    """The values that stand after each flag say how it is read."""
    kinds: Any = {"N": {"type": _whole}, "RATE": {"type": _share}, "COLUMN COLUMN": {"nargs": 2}}
    command.add_argument("--json", action="store_true", help="print one JSON object")
    for usage, (users, text) in FLAGS.items():
        flag, values = usage.split(maxsplit=1)
        kind = {"nargs": "+", "action": "extend"} if "..." in values else kinds.get(values, {})
        if name in users:
            command.add_argument(flag, metavar=values.split()[0], help=text, **kind)
    command.set_defaults(ignore=[], keep=[], gallery=[], enrol=1, matcher="best", seed=0)


def _paths(options: argparse.Namespace, others: list[str]) -> list[str]:
    """The words that no flag took, and any path that a flag of several values swallowed."""
    wanted, paths = PATHS[options.command], [word for word in others if word != "--"]
    most = len(wanted.split())
    fewest = most - wanted.count("[")
    lists = options.ignore, options.keep, options.gallery
    while len(paths) < fewest and (spare := [each for each in lists if len(each) > 1]):
        paths.append(max(spare, key=lambda each: os.path.exists(each[-1])).pop())
    if not fewest <= len(paths) <= most or any(path.startswith("--") for path in paths):
        given = " ".join(paths) or "no path"
        raise ValueError(f"it takes {wanted} and its flags, but was given: {given}")
    return paths


def _gallery_size(text: str) -> int:
    size = float(re.sub("[,_ ]", "", text)) if GALLERY_SIZE.fullmatch(text) else 0
    if size >= 1 and size % 1 == 0:
        return int(size)
    raise ValueError(
        f"{text!r} is not a number of people, such as 5000, 100,000 or 1e5. Put spaces between sizes."
    )


def _share(text: str) -> float:
    with suppress(ValueError):
        if 0 < (share := float(re.sub("%$", "e-2", text))) < 1:
            return share
    raise argparse.ArgumentTypeError(f"{text!r} is not a share such as 0.001, or 0.1%.")


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more.")
    return int(text)
