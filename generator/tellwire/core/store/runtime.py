"""How a bundle finds the Python and the copy of Tellwire that it runs on."""

from __future__ import annotations

import os
import sys

from tellwire.core.store.files import write_private
from tellwire.core.store.paths import RUNTIME_FILE, state_folder

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def record(plugin: str) -> None:
    """Let this plugin's bundles find this very installation, whatever PATH a host gives them."""
    path = os.path.join(state_folder(plugin), RUNTIME_FILE)
    write_private(path, os.fsencode(f"{sys.executable}\n{os.path.dirname(_PACKAGE)}\n"))
