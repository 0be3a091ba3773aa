"""All that generated code imports, and the way in for launch.sh. Not for authors.

A bundle names the interface that it was generated for, and every later Tellwire runs it. So names
and arguments are only ever added here. Raise `INTERFACE` when generated code starts to use one.
"""

from __future__ import annotations

import gc
import os
import sys

from tellwire.core import site_packages
from tellwire.core.hooks.adapter import Adapter, HookEvent, HookInput, WakeMethod, text, value
from tellwire.core.model.callers import Caller
from tellwire.core.model.plugin import Plugin, Retention
from tellwire.core.rules.block import Cap

__all__ = [
    "Adapter",
    "Caller",
    "Cap",
    "HookEvent",
    "HookInput",
    "Plugin",
    "Retention",
    "WakeMethod",
    "run_hook",
    "text",
    "value",
]

INTERFACE = 2
# The exit status on which launch.sh looks for another runtime.
DOES_NOT_FIT = 3
# The first interface went by the version of its generator.
_FIRST_INTERFACE = "0.1"


def start(argv: list[str]) -> int:
    """`INTERFACE SCRIPT ARGS...` runs the script's `main(ARGS)`; `INTERFACE` asks if it would."""
    if not argv or argv[0] not in (_FIRST_INTERFACE, *map(str, range(2, INTERFACE + 1))):
        return DOES_NOT_FIT
    if len(argv) == 1:
        return 0
    script, is_hook = argv[1], argv[2:3] == ["hook"]
    if is_hook:
        # Collecting garbage, and later tearing down, would be a tenth of a hook's short life.
        gc.disable()
    elif os.path.basename(script) != "adapter.py":
        site_packages.enable()
    module = sys.modules["tellwire_bundle"] = type(sys)("tellwire_bundle")
    module.__file__ = script
    # Compiled by hand, so that no __pycache__ appears in a bundle.
    with open(script, "rb") as file:
        exec(compile(file.read(), script, "exec", dont_inherit=True), vars(module))
    status: int = module.main(argv[2:]) or 0
    if is_hook and "tellwire.core.extension.loading" not in sys.modules:
        os._exit(status)
    return status


def run_hook(adapter: Adapter, argv: list[str]) -> int:
    from tellwire.core.hooks import process

    return process.main(adapter, argv)
