"""A cache of hosts from npm, one folder per exact version."""

import fcntl
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tellwire.probe.errors import ProbeError

TIME_LIMIT = 900
_EXACT_VERSION = re.compile(r"\d+\.\d+\.\d+(?:[-+][0-9A-Za-z.+-]+)?")
_NPM_ARCH = {"x86_64": "x64", "aarch64": "arm64"}


def npm_platform() -> dict[str, str]:
    return {"os": sys.platform, "arch": _NPM_ARCH.get(platform.machine(), platform.machine())}


def cache_folder() -> Path:
    base = os.environ.get("TELLWIRE_CACHE_DIR") or "~/.cache/tellwire"
    return Path(base).expanduser().absolute() / "hosts"


def install(package: str, version: str) -> Path:
    """The node_modules folder that holds this version. None of the package's scripts is run."""
    if not _EXACT_VERSION.fullmatch(version):
        raise ProbeError(f"{version!r} is not an exact version of {package}; write it like 1.2.3")
    name = f"{package.lstrip('@').replace('/', '-')}-{version}"
    folder = cache_folder() / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (folder.parent / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                _download(f"{package}@{version}", folder)
    return folder / "node_modules"


def newest(package: str) -> str:
    return _npm("view", "--", f"{package}@latest", "version").strip()


def _download(release: str, folder: Path) -> None:
    # The folder appears only when whole, so an interrupted download is never taken for a host.
    partial = folder.with_name(f"{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        options = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(partial))
        _npm("install", *options, "--", release)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _npm(*args: str) -> str:
    try:
        done = subprocess.run(
            ["npm", "--loglevel=error", *args],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT,
        )
    except FileNotFoundError:
        raise ProbeError("hosts come from npm, which is not on PATH; install Node.js") from None
    except subprocess.TimeoutExpired:
        raise ProbeError(f"npm {args[0]} did not finish in {TIME_LIMIT} s") from None
    if done.returncode:
        cause = "\n".join(done.stderr.splitlines()[:4])
        raise ProbeError(f"npm {args[0]} failed:\n{cause}")
    return done.stdout
