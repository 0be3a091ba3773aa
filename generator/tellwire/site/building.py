"""`docs build`: zensical, run on a staged copy of the project's pages."""

import re
import subprocess
import sys
from collections.abc import Mapping
from importlib.metadata import requires
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from tellwire.core.model.errors import TellwireError
from tellwire.emit import manifest, writer
from tellwire.project.model import Project
from tellwire.site import staging
from tellwire.tables.problems import InputError, Problem

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_WARNING = re.compile(r"^(?:Warning|Error): (.+)\n.*?\[ (.+):(\d+):(\d+) \]", re.MULTILINE)
_CANONICAL = re.compile(rb'<link rel="canonical" [^>]*>')
_NEED_AN_ADDRESS = ("404.html", "sitemap.xml")


def build(project: Project, reference: Mapping[str, str], out: Path) -> int:
    """Write the site to `out`, wholly or not at all. Returns how many pages it has."""
    if out.resolve().is_relative_to((project.root / "docs").resolve()):
        raise TellwireError(
            f"{out}: the site is made from docs/; choose an output folder outside it"
        )
    files = _render(project, reference)
    if not project.settings.site_url:
        files = {
            path: _CANONICAL.sub(b"", data) if path.endswith(".html") else data
            for path, data in files.items()
            if path not in _NEED_AN_ADDRESS
        }
    _refuse_bundles(out)
    writer.write({**files, manifest.NAME: manifest.listing(files).encode()}, out)
    return sum(Path(path).name == "index.html" for path in files)


def _render(project: Project, reference: Mapping[str, str]) -> dict[str, bytes]:
    command = _zensical()
    with TemporaryDirectory(prefix="tellwire-site-") as folder:
        staging.stage(project, reference, Path(folder))
        done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
        if done.returncode:
            raise _failure((done.stdout + done.stderr).decode(errors="replace"), project.root)
        site = Path(folder, staging.OUTPUT)
        built = (file for file in site.rglob("*") if file.is_file())
        return {file.relative_to(site).as_posix(): file.read_bytes() for file in built}


def _zensical() -> list[str]:
    if find_spec("zensical") is None:
        wanted = next(line for line in requires("tellwire") or () if line.startswith("zensical"))
        install = f"{sys.executable} -m pip install '{wanted.partition(';')[0]}'"
        raise TellwireError(f"the site needs Tellwire's `docs` extra; to add it, run: {install}")
    return [sys.executable, "-m", "zensical", "build", "--strict", "--config-file", staging.CONFIG]


def _failure(output: str, root: Path) -> TellwireError:
    output = _COLOUR.sub("", output).strip()
    advice = "link to a page or heading that is in docs/ or generated/docs/"
    problems = [
        Problem(str(root / path), f"{message}; {advice}", int(line), int(column))
        for message, path, line, column in _WARNING.findall(output)
    ]
    if problems:
        return InputError(problems)
    return TellwireError("zensical could not build the site: " + output.rpartition("\n")[2])


def _refuse_bundles(out: Path) -> None:
    """Their manifest looks like a site's, so they would be deleted as pages that are gone."""
    if (out / "docs" / "matrix.json").is_file() and not (out / "index.html").is_file():
        raise TellwireError(f"{out}: this folder holds generated bundles; choose another")
