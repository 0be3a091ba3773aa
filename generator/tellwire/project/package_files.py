"""Which files in a package's source folder belong to the package."""

import os
import re
import subprocess
from pathlib import Path

_TEST = re.compile(r"tests?|conftest\.py|test_.*\.py|.*_test\.py")
_LITTER = re.compile(r"\..*|__pycache__|node_modules|.*(\.py[co]|\.egg-info|~)")


def package_files(folder: Path, *, with_tests: bool = False) -> list[Path]:
    """Its modules and data, without tests, hidden files, environments and what git ignores."""
    files = []
    for top, folders, names in os.walk(folder):
        here = Path(top)
        folders[:] = [name for name in folders if _belongs(here / name, with_tests)]
        files += [here / name for name in names if _belongs(here / name, with_tests)]
    files = sorted(file for file in files if file.is_file())
    ignored = ignored_by_git(folder, files)
    # Where git ignores the whole package, it says nothing about any one file.
    return [file for file in files if file not in ignored] or files


def is_test(path: Path) -> bool:
    return _TEST.fullmatch(path.name) is not None


def _belongs(path: Path, with_tests: bool) -> bool:
    if is_test(path) and not with_tests:
        return False
    return not (_LITTER.fullmatch(path.name) or (path / "pyvenv.cfg").exists())


def ignored_by_git(folder: Path, files: list[Path]) -> set[Path]:
    names = b"".join(os.fsencode(file.relative_to(folder)) + b"\0" for file in files)
    command = ["git", "check-ignore", "--stdin", "-z"]
    try:
        done = subprocess.run(command, cwd=folder, input=names, capture_output=True, check=False)
    except FileNotFoundError:
        return set()
    return {folder / os.fsdecode(name) for name in done.stdout.split(b"\0")}
