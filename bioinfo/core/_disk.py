"""Writing files."""

import tempfile
from pathlib import Path


def write_whole(path: Path, content: bytes) -> None:
    """Write a file aside and then rename it, which follows no link and leaves no half file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".saving-", dir=path.parent) as aside:
        Path(aside, "file").write_bytes(content)
        Path(aside, "file").replace(path)
