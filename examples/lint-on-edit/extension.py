"""Tells the model when a Python or JSON file that it has just edited does not parse."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from tellwire import plugin


@plugin.on("after-tool", actions=["edit"])
def lint(event: plugin.Event) -> plugin.Decision | None:
    # An edit may also have deleted or moved a file.
    faults = [fault(file) for file in map(Path, event.paths) if file.is_file()]
    return plugin.context("\n".join(filter(None, faults))) if any(faults) else None


def fault(file: Path) -> str | None:
    try:
        if file.suffix == ".py":
            compile(file.read_bytes(), file, "exec", dont_inherit=True)
        elif file.suffix == ".json":
            json.loads(file.read_bytes())
    except SyntaxError as error:
        python = f"Python 3.{sys.version_info.minor}"
        return f"lint-on-edit: {file}:{error.lineno}: {error.msg} ({python})"
    except json.JSONDecodeError as error:
        return f"lint-on-edit: {file}:{error.lineno}: {error.msg}"
    except ValueError as error:
        return f"lint-on-edit: {file}: {error}"
    return None
