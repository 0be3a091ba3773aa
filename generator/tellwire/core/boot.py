"""How launch.sh gets from an interpreter to a bundle's adapter or server."""

from __future__ import annotations

import gc
import os
import sys

import tellwire
from tellwire.core.config import state_folder

# What launch.sh looks at in the state folder.
RUNTIME_FILE = "runtime"  # two lines: the interpreter, and the folder that holds this package
MARKER_FILE = "open"  # while it is absent no row is open
FIRED_FILE = "fired-{host}"  # touched on every event, once a hook has made it
TOLD_FILE = "told-no-runtime"  # left when the user has been told what to install

# The exit status on which launch.sh looks for another runtime.
DOES_NOT_FIT = 3

_has_site_packages = not sys.flags.no_site


def series() -> str:
    """A bundle works with the runtimes whose version starts like that of its generator."""
    return tellwire.__version__.rpartition(".")[0]


def record_runtime(plugin: str) -> None:
    """Let this plugin's bundles find this very installation, whatever PATH a host gives them."""
    from tellwire.core.store.files import write_private

    packages = os.path.dirname(os.path.dirname(os.path.abspath(tellwire.__file__)))
    path = os.path.join(state_folder(plugin), RUNTIME_FILE)
    write_private(path, os.fsencode(f"{sys.executable}\n{packages}\n"))


def enable_site_packages() -> None:
    """Hooks start without site-packages, for speed. An author's code and the MCP SDK are there."""
    global _has_site_packages
    if not _has_site_packages:
        import site

        site.main()
        _has_site_packages = True


def from_path(argv: list[str]) -> int:
    """`SERIES SCRIPT ARGS...` runs the script's `main(ARGS)`; `SERIES` alone asks if it would."""
    if argv[:1] != [series()]:
        return DOES_NOT_FIT
    if len(argv) == 1:
        return 0
    script, is_hook = argv[1], argv[2:3] == ["hook"]
    if is_hook:
        # Collecting garbage, and later tearing down, would be a tenth of a hook's short life.
        gc.disable()
    elif os.path.basename(script) != "adapter.py":
        enable_site_packages()
    module = sys.modules["tellwire_bundle"] = type(sys)("tellwire_bundle")
    module.__file__ = script
    # Compiled by hand, so that no __pycache__ appears in a bundle.
    with open(script, "rb") as file:
        exec(compile(file.read(), script, "exec", dont_inherit=True), vars(module))
    status: int = module.main(argv[2:]) or 0
    if is_hook and "tellwire.core.extension" not in sys.modules:
        os._exit(status)
    return status
