"""Whose files a project may be made of. Settings name code, and tables name commands to run."""

import os
from pathlib import Path

from tellwire.tables.problems import Problem

SAFE_VARIABLE = "TELLWIRE_SAFE_DIRS"


def is_mine(path: Path) -> bool:
    """Both a link and what it leads to. Under sudo, the user who ran it counts too."""
    me = os.geteuid()
    mine = {str(me), os.environ.get("SUDO_UID") if me == 0 else None}
    ends = (path.lstat(), path.stat()) if path.exists() else (path.lstat(),)
    return all(str(end.st_uid) in mine for end in ends)


def distrust(root: Path, file: Path) -> Problem | None:
    """Why a file of the project in `root` may not be used, if it may not."""
    folders = [folder for folder in file.parents if folder.is_relative_to(root)]
    # A folder's owner can swap what is in it. Root can do that anywhere.
    holders = [folder for folder in folders if folder.lstat().st_uid != 0]
    foreign = next((path for path in (file, *holders) if not is_mine(path)), None)
    if foreign is None or _is_declared_safe(root):
        return None
    what = "it" if foreign == file else f"the folder {foreign}"
    return Problem(
        str(file),
        f"not trusted, since {what} belongs to another user and could run their code; "
        f"if you trust them, set {SAFE_VARIABLE}={root}",
    )


def _is_declared_safe(root: Path) -> bool:
    for entry in os.environ.get(SAFE_VARIABLE, "").split(os.pathsep):
        named = Path(os.path.expanduser(entry.removesuffix("*")))
        # A relative entry would make every folder safe that one works in.
        if named.is_absolute():
            folder, safe = root.resolve(), named.resolve()
            if folder == safe or (entry.endswith("/*") and folder.is_relative_to(safe)):
                return True
        elif entry == "*":
            return True
    return False
