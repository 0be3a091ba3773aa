"""The project's docs/ folder."""

from collections.abc import Iterator
from pathlib import Path

REFERENCE = "docs/reference/"


def manual_files(root: Path) -> Iterator[str]:
    for file in sorted((root / "docs").rglob("*")):
        path = file.relative_to(root).as_posix()
        if file.is_file() and "/." not in path:
            yield path
